import pytest

from gleanery.sources.web.block_pages import is_block_page, is_empty_shell

LAMP = "<h1>Desk lamp</h1><p>Price: £12"
STORY = "<p>The clerk had lost her pass, and the door would not open for her or for the porter. "
WIDGET = '<div class="g-recaptcha" data-sitekey="x"></div>'


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><noscript>Turn on cookies</noscript><script></script>",
        "<h1>Access Denied</h1><p>Reference 18.2f",
        "<title>Access Denied</title><h1>Access Denied</h1>You don’t have permission to access this.<p>Ref. 1<p>Edge",
        "<h1>One more step</h1><p>Please verify you are human to go on." + "<p>This check keeps the site safe. " * 20,
        f"<h1>Stop</h1><form>{WIDGET}<textarea name=g-recaptcha-response></textarea></form>",
        f"<title>Attention required</title><p>Complete the check below.<p>It takes a second.<p>Ray 4f2{WIDGET}",
        "<header><h1>Zugriff verweigert</h1></header><p>Fehler 1020",
    ],
)
def test_a_block_page_is_recognised(html):
    assert is_block_page(html)


@pytest.mark.parametrize(
    "html",
    [
        f"{LAMP}<footer>{WIDGET}Please verify you are human to subscribe.</footer>",
        f"{LAMP}<div class=footer>This site is protected by a captcha.{WIDGET}</div>",
        f"{LAMP}<form><textarea></textarea>Please verify you are human.{WIDGET}</form>",
        f"{LAMP}<form><input type=email>{WIDGET}</form>",
        f"<title>Access Denied</title><h1>Access Denied</h1>{STORY * 3}",
        "<title>Access Denied</title><h1>Access Denied</h1><p>Director: Ann Lee<p>Year: 1997",
        "<h1>I'm Not a Robot</h1><p>Episodes: 32<p>Year: 2017",
        "<h1>Just a Moment</h1><dl><dt>Length<dd>3:10</dl>",
        "<h1>Captcha</h1><p>It asks you to verify you are human. " + STORY * 20,
        LAMP,
        "",
    ],
)
def test_a_real_page_is_not_taken_for_a_block_page(html):
    assert not is_block_page(html)


@pytest.mark.parametrize(
    ("html", "shell"),
    [
        ('<title>Films</title><nav>Home</nav><div id="app"></div><script src="a.js"></script>', True),
        ("<noscript>Turn it on</noscript><div>Loading…</div><script></script>", True),
        ('<script type="application/ld+json">{"@type": "WebSite", "name": "Films"}</script>', True),
        (f"<template>{LAMP}</template><script></script>", True),
        ('<script type="application/ld+json">{"@type": "Movie", "name": "Fargo", "genre": "Crime"}</script>', False),
        (f"<x-lamp><template shadowrootmode=open>{LAMP}</template></x-lamp><script></script>", False),
        ("<h1>Fargo</h1><p>Joel Coen</p><script></script>", False),
    ],
)
def test_a_shell_has_scripts_and_no_content(html, shell):
    assert is_empty_shell(html) == shell
