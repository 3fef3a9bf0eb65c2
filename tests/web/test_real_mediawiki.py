"""The MediaWiki client against Debian's MediaWiki, on loopback. `.ci/run` installs it."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from web.loopback import stored

from gleanery import Corpus
from gleanery.results import Query
from gleanery.sources.web.engines import open_engine
from gleanery.sources.web.searches import Searches
from gleanery.sources.web.session import connect
from gleanery.sources.web.settings import Fetching

INSTALLED = [Path(root, "usr/share/mediawiki") for root in ("/opt/mediawiki", "/")]
CODE = next((folder for folder in INSTALLED if (folder / "api.php").exists()), None)
pytestmark = pytest.mark.skipif(not (CODE and shutil.which("php")), reason="MediaWiki or PHP is not installed")

# With no php.ini there is no curl, and these settings take away PHP's other ways to open a connection or run a program.
NO_WAY_OUT = "fsockopen,pfsockopen,stream_socket_client,mail,proc_open,popen,exec,system,passthru,shell_exec"
EXTENSIONS = "ctype dom fileinfo iconv intl mbstring pdo pdo_sqlite sqlite3 tokenizer xml xmlreader"
PHP = ["php", "-n", "-d", "allow_url_fopen=0", "-d", f"disable_functions={NO_WAY_OUT}", "-d", "memory_limit=512M"]
PHP += [option for name in EXTENSIONS.split() for option in ("-d", f"extension={name}")]

SETTINGS = """
$wgServer = "http://" . ($_SERVER["HTTP_HOST"] ?? "127.0.0.1");
$wgArticlePath = "/index.php?title=$1";
$wgCacheDirectory = $wgUploadDirectory = __DIR__;
$wgDebugLogGroups = [];
$wgDBerrorLog = $wgEnableEmail = $wgPingback = $wgUseInstantCommons = false;
$wgJobRunRate = 0;
"""

LAKES = [f"Tarn {number}" for number in range(55)] + ["AC/DC Pond", "Why not?", "A&B 100%", "Léman (lake)"]
RIVERS = ["Aldwen", "Brannock", "Corvane", "Dunmere"]
TEXTS = dict.fromkeys(LAKES, "A cold mountain lake.") | {
    "Cold soup": "A lake of soup, served cold on the mountain.",
    "Wessary": "The following rivers flow through it:\n" + "".join(f"* {river}\n" for river in RIVERS),
}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    """The address of a running wiki that has `TEXTS`."""
    folder = tmp_path_factory.mktemp("wiki")
    settings, log = folder / "LocalSettings.php", folder / "server.log"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments):
        command = [*PHP, CODE / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    database = ["--dbtype", "sqlite", "--dbpath", folder, "--confpath", folder, "--scriptpath", ""]
    maintain("install.php", *database, "--skins", "Vector", "--pass", "only-for-this-test", "Lakes", "Admin")
    settings.write_text(settings.read_text() + SETTINGS)
    pages = (
        f"<page><title>{title.replace('&', '&amp;')}</title><revision><text>{text}</text></revision></page>"
        for title, text in TEXTS.items()
    )
    (folder / "pages.xml").write_text(f"<mediawiki>{''.join(pages)}</mediawiki>", "utf-8")
    maintain("importDump.php", folder / "pages.xml")
    maintain("rebuildtextindex.php")

    command = [*PHP, "-S", "127.0.0.1:0", "-t", CODE]
    with log.open("w") as output, subprocess.Popen(command, env=environment, stdout=output, stderr=output) as server:
        try:
            while not (address := re.search(r"\((http://127\.0\.0\.1:\d+)\)", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            yield address[1]
        finally:
            server.kill()


def test_every_hit_of_a_continued_search_has_the_address_of_its_page(wiki, corpus, tmp_path):
    with connect(Fetching(timeout=600)) as session:
        searches = Searches([open_engine(f"mediawiki:{wiki}/api.php", session, 0)], lambda url: False)
        searches.set_queries([Query(("cold mountain lake",))])
        searches.ask(10, 1000)
        urls = searches.take(1000)
    assert (searches.requests, searches.engines[0].fault) == (2, "")
    (tmp_path / "urls.txt").write_text("\n".join(urls))
    Corpus(corpus, workers=1).add(tmp_path / "urls.txt", delay=0, timeout=600)
    titles = [re.search("<title>(.*) - Lakes</title>", html)[1] for html in stored(corpus).values()]
    assert sorted(title.replace("&amp;", "&") for title in titles) == sorted(LAKES)


def test_names_are_found_from_an_empty_corpus(wiki, corpus):
    result = Corpus(corpus, workers=1).names("rivers", search=f"mediawiki:{wiki}/api.php", delay=0)
    assert sorted(row.values["name"] for row in result.rows) == RIVERS
