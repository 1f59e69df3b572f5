"""Fetches a Neo4j Community server from Maven Central for the tests. Needs Java 17 or 21, and Maven.

The jars go into `.cache/neo4j`, or into $REELGRAPH_TEST_NEO4J. A second run does nothing.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = "5.26.30"
FOLDER = Path(os.environ.get("REELGRAPH_TEST_NEO4J") or Path(__file__).parents[1] / ".cache" / "neo4j")
JARS = FOLDER / VERSION

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>reelgraph</groupId><artifactId>neo4j-for-tests</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def install() -> None:
    maven = shutil.which("mvn")
    if maven is None:
        sys.exit("Maven is not on the PATH. Install it, with Java 17 or 21, and run this again.")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as work:
        Path(work, "pom.xml").write_text(POM, encoding="utf-8")
        subprocess.run(
            [maven, "-B", "-q", COPY_JARS, "-DincludeScope=runtime", "-DoutputDirectory=lib"], cwd=work, check=True
        )
        Path(work, "lib").rename(JARS)


if __name__ == "__main__":
    if not JARS.is_dir():
        install()
    print(f"Neo4j {VERSION} is in {JARS}")
