/*
 * tests/asan.c: linked into the programs of `make test SANITIZE=1`.
 *
 * Debian's libgit2 reads every certificate of the system when it starts, though assay never lets it make a
 * connection. Under AddressSanitizer that is a sixth of a short review's time, so this takes the reader's
 * place.
 */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
	(void)chain;
	(void)path;
	return 0;
}
