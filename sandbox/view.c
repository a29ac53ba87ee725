#include "sandbox/view.h"

#include "sandbox/image/image.h"
#include "sandbox/protocol.h"
#include "sandbox/timezone.h"
#include "util/file.h"
#include "util/path.h"
#include "util/root.h"
#include "util/walk.h"

#include <glob.h>

/* What toolchains need of /etc. Nothing here names the machine or says where to fetch packages from. */
static const char system_settings[] =
	"/etc/{alternatives,ld.so.cache,ld.so.conf,ld.so.conf.d,os-release,debian_version,"
	"timezone,protocols,services,mime.types,magic,locale.alias,terminfo,fonts,"
	"ssl/certs,ssl/cert.pem,ssl/openssl.cnf,pki/tls/certs,pki/tls/cert.pem,pki/tls/openssl.cnf,"
	"pki/ca-trust/extracted,pki/java,ca-certificates/extracted,crypto-policies,"
	"python3*,perl,java,java-*,java[0-9]*,maven,clang,R}";

static const char *const system_folders[] = {"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"};

static const char *const mount_points[] = {"/proc", "/dev", "/tmp", "/var/tmp", SANDBOX_REPO, SANDBOX_HOME};

static const char *const generated_files[][2] = {
	{"/etc/passwd", "root:x:0:0::/root:/bin/bash\nsandbox:x:1000:1000::" SANDBOX_HOME ":/bin/bash\n"
			"nobody:x:65534:65534::/nonexistent:/bin/false\n"},
	{"/etc/group", "root:x:0:\nsandbox:x:1000:\nnogroup:x:65534:\n"},
	{"/etc/hosts", "127.0.0.1 localhost " GUEST_HOST_NAME "\n::1 ip6-localhost\n"},
	{"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
	{"/etc/gitconfig", "[user]\n\tname = Sandbox\n\temail = sandbox@example.invalid\n"},
	{"/etc/resolv.conf", "nameserver " GUEST_NAME_SERVER "\n"},
};

void view_release(struct view *view)
{
	EACH(item, view) {
		free(item->path);
		free(item->source);
	}
	free(view->items);
	strvec_release(&view->below_tmp);
	*view = (struct view){0};
}

mode_t view_item_mode(const struct view_item *item)
{
	return item->kind == VIEW_LINK	 ? S_IFLNK | 0777
	       : item->kind == VIEW_TEXT ? S_IFREG | 0644
					 : S_IFDIR | 0755;
}

/* Where `path` leads in the image, in which a folder such as /lib may be a link. The caller frees it. */
static char *place_in(const char *image, const char *path)
{
	AUTO_FREE char *folder = span_dup(path_folder(path));

	if (!image || !*folder)
		return xstrdup(path);
	AUTO_FREE char *real = root_resolve(image, folder);

	if (!real)
		real = place_in(image, folder);
	return xformat("%s/%s", streq(real, "/") ? "" : real, path_name(path));
}

/* Whatever comes first wins, so a folder must be added before anything in it. */
static bool add(struct view *view, enum view_kind kind, const char *path, const char *source)
{
	AUTO_FREE char *place = place_in(view->image, path);
	AUTO_FREE char *inside = xformat(GUEST_VIEW "%s", place);

	EACH(item, view)
		if (item->kind != VIEW_FOLDER && path_is_within(inside, item->path))
			return false;
	*PUSH(view) = (struct view_item){kind, TAKE(inside), xstrdup(source)};
	return true;
}

static void add_system(struct view *view, const char *path)
{
	char target[PATH_MAX] = "";

	if (readlink(path, target, sizeof(target) - 1) > 0)
		add(view, VIEW_LINK, path, target);
	else if (file_exists(path))
		add(view, VIEW_HOST, path, path);
}

/* Runtimes read the zone's name from the link, so it stays one where it can. */
static void add_timezone(struct view *view)
{
	AUTO_FREE char *file = timezone_file();

	if (!file)
		return;
	AUTO_FREE char *inside = path_is_within(file, "/usr") ? root_resolve(view->image, file) : NULL;

	add(view, inside ? VIEW_LINK : VIEW_HOST, "/etc/localtime", file);
}

static bool is_all_public(const char *path)
{
	AUTO_WALK *walk = walk_start(path, WALK_FOLLOW_ROOT);

	for (const FTSENT *file; (file = walk_next(walk));)
		if (file->fts_info == FTS_NS || !(file->fts_statp->st_mode & S_IROTH))
			return false;
	return walk != NULL;
}

/* When assay runs as root a command would own what only root may read, so that is left out. */
static void add_public(struct view *view, const char *path)
{
	AUTO_STRVEC names = {0};
	struct stat info;

	if (stat(path, &info) < 0 || !(info.st_mode & S_IROTH))
		return;
	if (is_all_public(path)) {
		add(view, VIEW_HOST, path, path);
		return;
	}
	folder_list(&names, path);
	EACH(name, &names) {
		AUTO_FREE char *child = xformat("%s/%s", path, *name);

		if (lstat(child, &info) == 0 && S_ISLNK(info.st_mode))
			add_system(view, child);
		else
			add_public(view, child);
	}
}

static bool is_temporary(const char *path)
{
	return path_is_within(path, "/tmp") || path_is_within(path, "/var/tmp");
}

static int clean_mount(struct strvec *out, const char *path, struct error *err)
{
	AUTO_FREE char *relative = NULL;

	if (*path != '/' || path_confine(&relative, span_of(path + strspn(path, "/")), err) < 0)
		return error_set(
			err, ERROR_INPUT,
			"cannot mount '%s' in the sandbox: give an absolute path below /, with no '..' or '.git'",
			path);
	AUTO_FREE char *clean = xformat("/%s", relative);

	for (size_t i = 0; i < COUNT(mount_points); i++)
		if (path_is_within(mount_points[i], clean) ||
		    (path_is_within(clean, mount_points[i]) && !is_temporary(clean)))
			return error_set(
				err, ERROR_INPUT,
				"cannot mount %s in the sandbox, which has its own %s; mount a folder elsewhere",
				clean, mount_points[i]);
	strvec_adopt(out, TAKE(clean));
	return 0;
}

static int add_mounts(struct view *view, const struct sandbox_options *options, struct error *err)
{
	AUTO_STRVEC paths = {0};

	for (const char *const *path = options->mounts; path && *path; path++)
		if (clean_mount(&paths, *path, err) < 0)
			return -1;
	strvec_sort(&paths);
	EACH(path, &paths) {
		if (!file_exists(*path))
			observer_notice(options->observer,
					"%s is not shown to the sandbox: it does not exist", *path);
		else if (add(view, VIEW_HOST, *path, *path) && is_temporary(*path))
			strvec_push(&view->below_tmp, *path);
	}
	return 0;
}

static void add_host_settings(struct view *view)
{
	AUTO(globfree) glob_t settings = {0};

	glob(system_settings, GLOB_BRACE, NULL, &settings);
	for (size_t i = 0; i < settings.gl_pathc; i++)
		add_public(view, settings.gl_pathv[i]);
}

/* The two empty folders hide what an engine mounts there. */
static void add_image(struct view *view, const struct image *image)
{
	view->image = image->root;
	*PUSH(view) = (struct view_item){VIEW_HOST, xstrdup(GUEST_IMAGE), xstrdup(image->root)};
	add(view, VIEW_FOLDER, "/run", NULL);
	add(view, VIEW_FOLDER, "/sys", NULL);
}

int view_make(struct view *out, const struct sandbox_options *options, struct error *err)
{
	if (folder_make(options->store, err) < 0)
		return -1;
	char *store = realpath(options->store, NULL);

	if (!store)
		return error_errno(err, ERROR_FATAL, "cannot open %s", options->store);
	*PUSH(out) = (struct view_item){VIEW_HOST, xstrdup(GUEST_STORE), store};
	if (options->image)
		add_image(out, options->image);
	for (size_t i = 0; i < COUNT(system_folders) && !options->image; i++)
		add_system(out, system_folders[i]);
	for (size_t i = 0; i < COUNT(mount_points); i++)
		add(out, VIEW_FOLDER, mount_points[i], NULL);
	if (add_mounts(out, options, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT(generated_files); i++)
		add(out, VIEW_TEXT, generated_files[i][0], generated_files[i][1]);
	add_timezone(out);
	if (!options->image)
		add_host_settings(out);
	return 0;
}
