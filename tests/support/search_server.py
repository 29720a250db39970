"""A real OpenSearch on a free loopback port, and nginx in front of it for TLS and a login."""

import base64
import hashlib
import json
import socket
import urllib.request
from pathlib import Path

from tests.support.database_servers import PASSWORD, DatabaseServer
from tests.support.programs import free_port, require

LOG_TO_CONSOLE = """
appender.console.type = Console
appender.console.name = console
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""


class OpenSearch(DatabaseServer):
    def __init__(self, heap="384m", quick_start=True):
        super().__init__()
        self.origin = f"http://127.0.0.1:{self.port}"
        self._java = [f"-Xms{heap}", f"-Xmx{heap}", *["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] * quick_start]

    def url(self, database):
        return f"{self.origin}/{database}?shards=2"

    def call(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.origin + path, data, {"Content-Type": "application/json"}, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)

    def _initialise(self):
        self._program = require("opensearch", "opensearch (.ci/install-opensearch does it)")
        self._java_home = Path(require("java", "default-jre-headless")).resolve().parents[1]
        self._run("mkdir", "config")
        config = self.folder / "config"
        (config / "log4j2.properties").write_text(LOG_TO_CONSOLE)
        (config / "jvm.options").write_text("\n".join([*self._java, "18-:-Djava.security.manager=allow"]))
        settings = {
            "path.data": self.data,
            "path.logs": self.folder / "logs",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))

    def _command(self):
        places = [f"OPENSEARCH_PATH_CONF={self.folder}/config", f"OPENSEARCH_TMPDIR={self.folder}"]
        return ["env", *places, f"OPENSEARCH_JAVA_HOME={self._java_home}", self._program]

    def _ping(self):
        self.call("GET", "/_cluster/health?wait_for_status=yellow&timeout=1s")

    def _create_database(self, name):
        """It appears with the first feeding."""


class TlsFront(DatabaseServer):
    """OpenSearch has TLS and logins only with a plugin, which its package lacks."""

    def __init__(self, opensearch):
        super().__init__()
        self._opensearch = opensearch

    def url(self, database):
        return f"https://bloomcrawl:{PASSWORD}@127.0.0.1:{self.port}/{database}?shards=2&ca={self.folder}/ca.pem"

    def _initialise(self):
        import trustme

        self._program, authority = require("nginx", "nginx-light"), trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(self.folder / "server.pem")
        digest = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
        (self.folder / "users").write_text(f"bloomcrawl:{{SHA}}{digest}\n")
        scratch = " ".join(f"{name}_temp_path {name};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}"
            f" server {{ listen 127.0.0.1:{self.port} ssl; ssl_certificate server.pem; ssl_certificate_key server.pem;"
            " auth_basic search; auth_basic_user_file users; client_max_body_size 0;"
            f" location / {{ proxy_pass {self._opensearch.origin}; }} }} }}"
        )

    def _command(self):
        return [self._program, "-p", self.folder, "-c", self.folder / "nginx.conf", "-e", "stderr"]

    def _ping(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
