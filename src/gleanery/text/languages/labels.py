"""Words that labelled facts are written with."""

from typing import Final

NAME_LABELS: Final = (
    *("name", "title", "full name", "product name", "nombre", "titulo", "nome", "nom", "titre", "titel", "titolo"),
    *(
        "naam",
        "имя",
        "название",
        "名称",
        "名稱",
        "姓名",
        "名字",
        "中文名",
        "片名",
        "书名",
        "書名",
        "标题",
        "名前",
        "이름",
    ),
)
"""Labels whose value is the name of the thing described."""

CONTROLS: Final = (
    *("more", "see more", "show more", "read more", "view more", "see all", "view all", "show all", "less", "edit"),
    *("show", "hide", "ver mas", "ver mais", "editar", "mehr", "voir plus", "更多", "展开", "收起", "编辑"),
)
"""Folded. Links beside a value that are no part of it."""
WEB_WORDS: Final = frozenset(
    """www com org net http html htm php asp aspx jsp index page site website web online home search find get see
    view show read more all new top best free now next back help contact about account sign login log join
    register email mail print share save add send click link feedback privacy policy term use condition
    copyright right reserved inc cooky advertise advertisement advertising career pres service support sitemap
    map menu mobile app blog forum community newsletter subscribe information info detail overview review rating
    photo video image comment article user popular related similar recent latest featured browse select compare
    list tool resource guide name date time day year type description one out how why""".split()  # noqa: SIM905
)
"""Words that sites on any subject have, as `label_key` spells them."""
