"""A gateway's private CA is trusted when curl would trust it."""

import ssl
import subprocess


def test_the_variables_that_curl_obeys(assay, shop, model, tmp_path):
    trust = tmp_path / "trust"
    trust.mkdir()
    certificate, key = trust / "gateway.pem", tmp_path / "gateway.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=gateway".split()
    request += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    for arguments in request, ["rehash", trust]:
        subprocess.run(["openssl", *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    flags = ["--base-url", model.secure(context), "--no-cache", "--test", ""]

    assert "SSL_CERT_FILE" in assay.review(*flags, status=3)["reason"]
    assert model.requests == []
    for env in (
        {"SSL_CERT_FILE": certificate, "CURL_CA_BUNDLE": ""},
        {"SSL_CERT_DIR": trust},
        {"CURL_CA_BUNDLE": certificate, "SSL_CERT_FILE": key},
    ):
        assay.review(*flags, env=env, status=0)
