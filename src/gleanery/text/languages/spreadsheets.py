"""Words by which people mark the parts of a spreadsheet that are not data. All are folded."""

from typing import Final

TOTALS: Final = (
    *("total", "totals", "subtotal", "subtotals", "sum", "summe", "gesamt", "gesamtsumme", "zwischensumme"),
    *("insgesamt", "gesamtergebnis", "totale", "totaux", "totales", "totaal", "totalt", "somme", "suma", "soma"),
    *("summa", "razem", "celkem", "toplam", "итого", "всего", "合计", "总计", "小计", "合計", "總計", "総計", "小計"),
)
"""In the first cell of a row that adds up the rows above it."""

UNIT_LABELS: Final = ("unit", "units", "einheit", "unite", "unidad", "单位")
"""In the first cell of a row under the header that gives each column's unit."""

COVER_NAMES: Final = (
    *("cover", "cover sheet", "cover page", "title", "title page", "front page", "readme", "read me", "about", "info"),
    *("information", "intro", "introduction", "instructions", "notes", "contents", "table of contents", "metadata"),
    *("legend", "deckblatt", "inhalt", "hinweise", "portada", "notas", "sommaire", "lisez moi", "capa", "封面", "说明"),
)
"""Names of sheets that describe a workbook."""

COVER_LABELS: Final = (
    *("title", "report", "author", "owner", "contact", "date", "version", "source", "description", "period", "status"),
    *("created", "prepared", "updated", "exported", "generated", "published", "last", "department", "notes"),
    *("titel", "autor", "datum", "stand", "quelle", "titre", "auteur", "titulo", "fecha", "fuente", "作者", "日期"),
)
"""The first words of the labels on such a sheet, as in "Prepared by"."""
