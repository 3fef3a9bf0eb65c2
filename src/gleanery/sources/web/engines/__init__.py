"""Search engines: each turns phrases and a page number into URLs."""

from gleanery.errors import UsageError
from gleanery.sources.web import urls
from gleanery.sources.web.addresses import host_name
from gleanery.sources.web.engines.brave import Brave
from gleanery.sources.web.engines.engine import Engine
from gleanery.sources.web.engines.mediawiki import MediaWiki, wikipedia_address
from gleanery.sources.web.engines.searxng import SearXNG
from gleanery.sources.web.session import Session

_KINDS: dict[str, type[Engine]] = {"mediawiki": MediaWiki, "searxng": SearXNG, "brave": Brave}


def open_engine(choice: str, session: Session, delay: float) -> Engine:
    """The engine that a value of `--search` names. Nothing is asked yet."""
    kind, _, detail = choice.partition(":")
    if kind.lower() == "wikipedia":
        return MediaWiki(choice, wikipedia_address(detail or "en"), session, delay)
    engine = _KINDS.get(kind.lower())
    if engine is None or not (urls.is_url(detail) if detail else engine.ADDRESS):
        raise UsageError("--search takes wikipedia[:LANGUAGE], mediawiki:API_URL, searxng:URL or brave")
    if not detail:
        return engine(choice, engine.ADDRESS, session, delay)
    address = urls.given(detail).partition("?")[0]
    session.named_hosts.add(host_name(address))
    return engine(f"{kind}:{urls.origin(address)}", address, session, delay)
