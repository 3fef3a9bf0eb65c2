import shutil
import sys

import pytest
from web.loopback import Answer, add, page, reasons, redirect, stored

from gleanery import GleaneryError
from gleanery.sources.web.chromium import find_chromium

pytest.importorskip("playwright", reason="the render extra is not installed")
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on PATH")

APP = """<div id="app"></div><script>
fetch("/data", {method: "POST", body: "films"}).then(answer => answer.json()).then(film => {
  app.innerHTML = `<h1>${film.title}</h1><p>Directed by nobody</p>` + LINKS.map(to => `<a href="${to}">more</a>`)
})</script>"""


@needs_chromium
def test_scripts_build_the_page_and_its_links_and_reach_no_unnamed_host(serve, corpus):
    other = serve({"*": page("private")}, "127.0.0.2")
    curious = f"""<h1>A page that asks for much</h1><img src="{other.url}/img"><iframe src="{other.url}/frame"></iframe>
        <link rel="prefetch" href="{other.url}/prefetch"><script src="{other.url}/script"></script><script>
        fetch("{other.url}/fetch"); fetch("/away"); fetch("/secret"); navigator.sendBeacon("{other.url}/beacon");
        new WebSocket("{other.url.replace("http", "ws")}/socket"); window.open("{other.url}/window");
        new Worker(URL.createObjectURL(new Blob(['fetch("{other.url}/worker")'])))</script>"""
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": APP.replace("LINKS", '["/curious", "/moves", "/leaves", "/empty"]'),
            "/data": lambda asked: {"title": "Amélie"} if asked.body == b"films" else Answer("", 400),
            "/curious": curious,
            "/away": redirect(f"{other.url}/redirected"),
            "/moves": '<script>location = "/moved"</script>',
            "/moved": '<p id="p"></p><script>setTimeout(() => p.append("Filled in by a timer, late"), 1200)</script>',
            "/leaves": f'<script>location = "{other.url}/left"</script>',
            "/empty": '<div id="app"></div><script></script>',
        }
    )
    tally = add(corpus, site.url, crawl=True, render=True, timeout=90)
    pages = stored(corpus)
    assert sorted(pages) == [site.url + path for path in ("/", "/curious", "/moved")]
    assert "<h1>Amélie</h1>" in pages[f"{site.url}/"]
    assert reasons(tally) == {"/leaves": "redirects out of the crawl", "/empty": "an empty shell, even when rendered"}
    assert len(site.asked("/away")) == 1
    assert site.asked("/secret") == []
    assert other.log == []


@needs_chromium
def test_open_shadow_roots_are_stored_and_their_links_followed(serve, corpus):
    app = """<!doctype html><html lang="en"><div id="app"><i>Fargo</i></div><script>
        const outer = app.attachShadow({mode: "open"});
        outer.innerHTML = "<h1><slot></slot></h1><span></span>";
        outer.lastChild.attachShadow({mode: "open"}).innerHTML = "<a href='/coen'>Directed by Joel Coen</a>"</script>"""
    site = serve({"/": app, "/coen": page("Joel Coen")})
    assert add(corpus, site.url, crawl=True, render=True, timeout=90).kept == 2
    assert stored(corpus)[f"{site.url}/"].startswith(
        '<!DOCTYPE html><html lang="en"><head></head><body><div id="app">'
        '<template shadowrootmode="open"><h1><slot></slot></h1><span>'
        '<template shadowrootmode="open"><a href="/coen">Directed by Joel Coen</a></template>'
        "</span></template><i>Fargo</i></div>"
    )


@needs_chromium
def test_a_script_that_never_ends_is_given_up(serve, corpus):
    site = serve({"/": "<h1>Busy</h1><script>while (true) {}</script>"})
    assert reasons(add(corpus, site.url, render=True, timeout=2)) == {"/": "crashed or hung the browser"}


@pytest.mark.parametrize(
    ("platform", "variable", "path"),
    [
        ("darwin", "HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("win32", "LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("win32", "PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
    ],
)
def test_a_browser_is_found_where_its_installer_puts_it(tmp_path, monkeypatch, platform, variable, path):
    program = tmp_path / path
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv(variable, str(tmp_path))
    assert find_chromium(platform) == str(program)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may have a browser off PATH")
def test_a_missing_chromium_is_named(corpus, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GleaneryError, match="needs Chromium"):
        add(corpus, "http://films.example/", render=True)
