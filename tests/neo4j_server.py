"""A real Neo4j server for tests and benchmarks, on loopback, with its usage reports off."""

import os
import secrets
import shutil
import subprocess

import neo4j

from scripts.install_neo4j import JARS
from tests.support import free_port, wait_for

OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")


def installed():
    return JARS.is_dir() and shutil.which("java") is not None


class Neo4jServer:
    def __init__(self, folder):
        self.folder, self.port, self.password = folder, free_port(), secrets.token_hex(12)
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.env = {"NEO4J_URI": self.uri, "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": self.password}
        settings = {
            "dbms.usage_report.enabled": "false",
            "server.default_listen_address": "127.0.0.1",
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.bolt.advertised_address": f"127.0.0.1:{self.port}",
            "server.bolt.telemetry.enabled": "false",
            "server.http.enabled": "false",
            "server.https.enabled": "false",
            "server.memory.pagecache.size": "256m",
            "server.directories.import": "import",
            "db.tx_log.preallocate": "false",
            "dbms.security.auth_enabled": "true",
            "dbms.security.auth_lock_time": "0s",
        }
        for name in ("conf", "import"):
            (folder / name).mkdir(parents=True)
        (folder / "conf" / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))

    def __enter__(self):
        self.start()
        driver = neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", "neo4j"))
        with driver, driver.session(database="system") as session:
            session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=self.password).consume()
        return self

    def __exit__(self, *error):
        self.stop()

    def start(self):
        command = [
            "java",
            "-Xmx1g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            *("-cp", f"{JARS}{os.sep}*", "org.neo4j.server.CommunityEntryPoint"),
            f"--home-dir={self.folder}",
            f"--config-dir={self.folder / 'conf'}",
        ]
        log, starts = self.folder / "output.log", self._starts()
        with log.open("wb") as output:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=subprocess.STDOUT)
        try:
            wait_for(lambda: self.process.poll() is not None or self._starts() > starts, 300)
            assert self.process.poll() is None, log.read_text()
        except BaseException:
            self.stop()
            raise

    def _starts(self):
        return sum(log.read_bytes().count(b" Started.") for log in self.folder.glob("logs/neo4j.log"))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def run(self, cypher, **parameters):
        """Runs any statement with full rights, and returns its rows as lists."""
        with neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", self.password)) as driver, driver.session() as session:
            return session.run(cypher, parameters).values()

    def wipe(self):
        self.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")
        self.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS")
        for (name,) in self.run("SHOW CONSTRAINTS YIELD name"):
            self.run(f"DROP CONSTRAINT `{name}`")
        for (name,) in self.run("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"):
            self.run(f"DROP INDEX `{name}`")

    def contents(self):
        """Everything in the database, for showing that it has not changed."""
        return (
            self.run("MATCH (n) RETURN elementId(n) AS id, labels(n), properties(n) ORDER BY id"),
            self.run(
                "MATCH (a)-[r]->(b) RETURN elementId(r) AS id, elementId(a), elementId(b), properties(r) ORDER BY id"
            ),
            self.run("SHOW INDEXES YIELD name RETURN name ORDER BY name"),
        )
