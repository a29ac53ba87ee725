#include "sandbox/guest/network.h"

#include "sandbox/protocol.h"
#include "util/file.h"

#include <arpa/inet.h>
#include <arpa/nameser.h>
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#define SOCKET_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)
#define IPV4_HEADER 20	   /* the kernel's own answers carry no options */
#define READS_AT_ONCE 1024 /* so that a flood cannot keep the supervisor from its limits */

struct port {
	bool served;
	unsigned refusals; /* so far, while it has not been served */
};

static int open_name_server(void)
{
	struct sockaddr_in address = {AF_INET, htons(NS_DEFAULTPORT), {inet_addr(GUEST_NAME_SERVER)}};
	int fd = socket(AF_INET, SOCK_DGRAM | SOCKET_FLAGS, 0);

	if (bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		close_indirect(&fd);
	return fd;
}

/* Receives a copy of each answer to an attempt to connect. Its TCP header starts at `offset`. */
static int open_listener(int family, unsigned offset)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offset + offsetof(struct tcphdr, th_flags)),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, TH_SYN | TH_RST | TH_ACK),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_SYN | TH_ACK, 2, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, TH_RST | TH_ACK, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, offset + sizeof(struct tcphdr)),
	};
	struct sock_fprog program = {COUNT(rules), rules};
	int fd = socket(family, SOCK_RAW | SOCKET_FLAGS, IPPROTO_TCP);

	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0)
		close_indirect(&fd);
	return fd;
}

struct network network_start(void)
{
	return (struct network){
		{open_name_server(), open_listener(AF_INET, IPV4_HEADER), open_listener(AF_INET6, 0)},
		xalloc(UINT16_MAX + 1, sizeof(struct port))};
}

/* A test that waits for its own server to start is refused at first, and that is no denial. */
static bool read_answer(struct network *network, int fd, size_t offset)
{
	char packet[IPV4_HEADER + sizeof(struct tcphdr)] = {0};
	struct tcphdr header;

	if (recv(fd, packet, sizeof(packet), 0) < 0)
		return false;
	memcpy(&header, packet + offset, sizeof(header));
	struct port *port = &network->ports[ntohs(header.th_sport)];

	/* A reset that ends an open connection has a sequence number, and a refusal has none. */
	if (header.th_flags & TH_SYN)
		port->served = true;
	else if (!header.th_seq)
		port->refusals++;
	if (port->served)
		network->harmless_refusals += TAKE(port->refusals);
	return true;
}

/* No network would help with the machine's own names, with addresses' names, or with ".invalid". */
static bool needs_network(struct span question)
{
	struct span label = {0};

	while (question.len && *question.data) {
		label = span_head(span_skip(question, 1), (unsigned char)*question.data);
		question = span_skip(question, 1 + label.len);
	}
	for (const char *const *last = STRINGS("localhost", GUEST_HOST_NAME, "arpa", "invalid"); *last;
	     last++)
		if (span_is(label, *last))
			return false;
	return true;
}

/* Every name is said not to exist, so that the command does not wait. */
static bool answer_query(struct network *network, int fd)
{
	struct {
		HEADER header;
		char question[NS_PACKETSZ];
	} message;
	struct sockaddr_in sender;
	socklen_t size = sizeof(sender);
	ssize_t got = recvfrom(fd, &message, sizeof(message), 0, (struct sockaddr *)&sender, &size);

	if (got < (ssize_t)sizeof(HEADER) || message.header.qr)
		return got >= 0;
	network->asked_for_name |=
		needs_network((struct span){message.question, (size_t)got - sizeof(HEADER)});
	message.header.qr = message.header.ra = 1;
	message.header.rcode = ns_r_nxdomain;
	sendto(fd, &message, (size_t)got, 0, (struct sockaddr *)&sender, size);
	return true;
}

void network_read(struct network *network)
{
	for (size_t reads = 0, more = 1; more && reads < READS_AT_ONCE; reads++) {
		more = answer_query(network, network->sockets[NETWORK_NAMES]);
		more += read_answer(network, network->sockets[NETWORK_TCP4], IPV4_HEADER);
		more += read_answer(network, network->sockets[NETWORK_TCP6], 0);
	}
}

/* In /proc/net/snmp, a line of names is followed by a line of their values. */
static size_t counter(const struct buf *table, const char *protocol, const char *wanted)
{
	struct span rest = buf_span(table), names, values, name, value;

	while (span_next_line(&rest, &names) && span_next_line(&rest, &values))
		if (span_starts(names, protocol))
			while (span_next(&names, ' ', &name) && span_next(&values, ' ', &value))
				if (span_is(name, wanted))
					return strtoul(value.data, NULL, 10);
	return 0;
}

/* In /proc/net/snmp6, each name is followed by its value. */
static size_t counter6(const struct buf *table, const char *wanted)
{
	const char *found = strstr(buf_text(table), wanted);

	return found ? strtoul(found + strlen(wanted), NULL, 10) : 0;
}

/* Each job has a new network namespace, so its counters start from zero. TCP's serve IPv6 too. */
unsigned network_denials(struct network *network)
{
	AUTO_BUF ipv4 = {0};
	AUTO_BUF ipv6 = {0};

	network_read(network);
	file_read(&ipv4, "/proc/net/snmp", MIB, &(struct error){0});
	file_read(&ipv6, "/proc/net/snmp6", MIB, &(struct error){0});
	bool no_route = counter(&ipv4, "Ip:", "OutNoRoutes") || counter6(&ipv6, "Ip6OutNoRoutes");
	bool refused = counter(&ipv4, "Tcp:", "AttemptFails") > network->harmless_refusals ||
		       counter(&ipv4, "Udp:", "NoPorts") || counter6(&ipv6, "Udp6NoPorts");

	return (no_route || network->asked_for_name ? DENIED_NETWORK : 0) | (refused ? DENIED_SERVICE : 0);
}
