"""What block pages and JavaScript placeholders say. All in lower case."""

BLOCK_MESSAGES = (
    "access to this page has been denied",
    "checking your browser",
    "confirm you are human",
    "have permission to access",
    "prove you are human",
    "unusual traffic from",
    "verify that you are human",
    "verify you are a human",
    "verify you are human",
    "verifying you are human",
    "you are not a bot",
    "you are not a robot",
    "you have been blocked",
    "you're not a bot",
    "you're not a robot",
    "异常请求",
)
"""Sentences addressed to a visitor who is being turned away."""

BLOCK_TITLES = (
    "access denied",
    "are you a human",
    "are you a robot",
    "attention required",
    "automated access",
    "captcha",
    "just a moment",
    "not a bot",
    "not a robot",
    "request blocked",
    "too many requests",
    "unusual traffic",
    "accès refusé",
    "acceso denegado",
    "acesso negado",
    "zugriff verweigert",
    "доступ запрещен",
    "访问被拒绝",
    "人机验证",
    "安全验证",
)
"""Phrases of block pages that can also be the title or the subject of a real page."""

LOADING = ("javascript", "loading", "please wait", "cargando", "carregando", "chargement", "wird geladen", "加载中")
