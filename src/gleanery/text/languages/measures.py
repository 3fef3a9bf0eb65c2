"""How languages write amounts: multipliers, currencies and units. Spellings are lower-case, and `,` parts them."""

from typing import Final

MULTIPLIERS: Final = {
    3: "thousand,mil,mille,tausend,тыс,千",
    4: "万,萬,만",
    6: "million,millions,mn,mln,mio,millón,millon,millones,milhão,milhões,millionen,milione,milioni,miljoen,млн,百万",
    8: "亿,億,억",
    9: "billion,billions,bn,mil millones,bilhão,bilhões,milliard,milliards,milliarde,milliarden,mrd,miliardi,млрд",
    12: "trillion,trillions,trilhão,trilhões,万亿",
}
"""By power of ten."""

MONEY_MULTIPLIERS: Final = {3: "k", 6: "m", 9: "b"}
"""Letters that multiply only after a currency sign: "$5m" is money, and "5m" a length."""

CURRENCIES: Final = {
    "$": "$,us$,us $,u$s,$us,usd,usd$,dollar,dollars,us dollars,dólares,de dólares,dolares,美元",
    "€": "€,eur,euro,euros,de euros,欧元",
    "£": "£,gbp,英镑",
    "¥": "¥,jpy,yen,円,日元",
    "CNY": "cny,rmb,yuan,元,人民币",
    "₹": "₹,inr,rs,rupees",
    "₩": "₩,krw,원",
    "₽": "₽,rub,руб",
    "BRL": "r$,brl,reais",
    "AUD": "a$,au$,aud",
    "CAD": "c$,ca$,cad",
    "NZD": "nz$,nzd",
    "HKD": "hk$,hkd,港元",
    "CHF": "chf",
    "PLN": "zł,pln",
    "kr": "kr",
    "SAR": "sar,ر.س",
    "AED": "aed,د.إ",
    "EGP": "egp,ج.م",
    "₪": "₪,ils",
    "฿": "฿,thb,บาท",
}

UNITS: Final = {
    "ms": ("s", "0.001", "ms,millisecond,milliseconds"),
    "s": ("s", "1", "s,sec,secs,second,seconds,seg,segundos,secondes,sekunden,secondi,сек,秒,초"),
    "min": ("s", "60", "min,mins,minute,minutes,minuto,minutos,minuten,minuti,minut,мин,минут,分钟,分鐘,分,분"),
    "h": ("s", "3600", "h,hr,hrs,hour,hours,hora,horas,heure,heures,std,stunde,stunden,ore,ч,小时,小時,時間,시간"),
    "days": ("s", "86400", "day,days,día,días,dia,dias,jour,jours,tag,tage,giorni,天"),
    "weeks": ("s", "604800", "week,weeks,semana,semanas,semaine,semaines,woche,wochen"),
    "months": ("months", "1", "month,months,mes,meses,mois,monat,monate,mesi,个月"),
    "years": ("months", "12", "yr,yrs,year,years,año,años,ano,anos,an,ans,jahr,jahre,anni,лет,岁,歳"),
    "mm": ("m", "0.001", "mm,millimeter,millimeters,millimetre,millimetres,мм,毫米"),
    "cm": ("m", "0.01", "cm,centimeter,centimeters,centimetre,centimetres,см,厘米,公分"),
    "m": ("m", "1", "m,meter,meters,metre,metres,metro,metros,mètres,metri,м,米"),
    "km": ("m", "1000", "km,kilometer,kilometers,kilometre,kilometres,kilómetros,км,公里,千米"),
    "in": ("m", "0.0254", 'in,inch,inches,",”,pulgadas,polegadas,pouces,zoll,英寸'),
    "ft": ("m", "0.3048", "ft,foot,feet,',’,英尺"),
    "mi": ("m", "1609.344", "mi,mile,miles,英里"),
    "m²": ("m²", "1", "m2,sq m,sqm,square meters,square metres,м2,平方米"),
    "ha": ("m²", "10000", "ha,hectare,hectares,hectáreas,公顷"),
    "km²": ("m²", "1000000", "km2,sq km,square km,square kilometers,square kilometres,км2,平方公里,平方千米"),
    "sq ft": ("m²", "0.09290304", "ft2,sq ft,sqft,square feet"),
    "acres": ("m²", "4046.8564224", "acre,acres"),
    "sq mi": ("m²", "2589988.110336", "mi2,sq mi,square miles"),
    "ml": ("l", "0.001", "ml,cc,cm3,毫升"),
    "cl": ("l", "0.01", "cl"),
    "l": ("l", "1", "l,liter,liters,litre,litres,litro,litros,升"),
    "m³": ("l", "1000", "m3,cu m,立方米"),
    "mg": ("g", "0.001", "mg,毫克"),
    "g": ("g", "1", "g,gr,gm,gms,gram,grams,gramos,gramas,gramm,grammes,克"),
    "kg": ("g", "1000", "kg,kgs,kilo,kilos,kilogram,kilograms,кг,公斤,千克"),
    "t": ("g", "1000000", "tonne,tonnes,metric tons,toneladas,吨"),
    "oz": ("g", "28.349523125", "oz,ounce,ounces"),
    "lb": ("g", "453.59237", "lb,lbs,pound,pounds,磅"),
    "km/h": ("km/h", "1", "km/h,kmh,kph"),
    "mph": ("km/h", "1.609344", "mph"),
    "kB": ("B", "1e3", "kb"),
    "MB": ("B", "1e6", "mb"),
    "GB": ("B", "1e9", "gb"),
    "TB": ("B", "1e12", "tb"),
    "px": ("px", "1", "px,pixel,pixels,像素"),
    "MP": ("px", "1e6", "mp,mpx,megapixel,megapixels,mega pixel,mega pixels"),
    "Hz": ("Hz", "1", "hz"),
    "kHz": ("Hz", "1e3", "khz"),
    "MHz": ("Hz", "1e6", "mhz"),
    "GHz": ("Hz", "1e9", "ghz"),
    "W": ("W", "1", "w,watt,watts"),
    "kW": ("W", "1e3", "kw"),
    "hp": ("hp", "1", "hp,bhp"),
    "Wh": ("Wh", "1", "wh"),
    "kWh": ("Wh", "1e3", "kwh"),
    "V": ("V", "1", "v,volt,volts"),
    "mAh": ("mAh", "1", "mah"),
    "kcal": ("kcal", "1", "kcal,calories"),
    "°C": ("°C", "1", "°c,° c"),
    "°F": ("°F", "1", "°f,° f"),
    "×": ("×", "1", "x,×,times,倍"),
    "%": ("%", "1", "%,percent,per cent"),
    "pages": ("pages", "1", "pp,page,pages,páginas,seiten,pagine,页,頁"),
}
"""Each unit's base unit, how many of those it is, and its spellings."""

ENGLISH_UNITS: Final = ("ft", "mi", "sq ft", "sq mi", "acres", "lb", "oz", "mph")
"""Units that go with a decimal point."""

QUALIFIERS: Final = "per each por pro par je bc bce ah lunar hijri 000s"
"""Folded. In a note after a value, these change what the value means."""

CODE_LABELS: Final = "version versions ver versao versione firmware release revision section chapter версия 版本"
"""Folded. Under such a label, 1.10 is not a decimal number."""

HEDGES: Final = "~,≈,approx.,approx,approximately,about,around,circa,ca.,c.,est.,up to,aprox.,cerca de,environ,etwa,约"
"""What may stand before an amount that is not exact."""

COMPOUND_UNITS: Final = {
    "h": {"min": "min", "m": "min"},
    "min": {"s": "s"},
    "ft": {"in": "in"},
    "lb": {"oz": "oz"},
    "years": {"months": "months"},
}
"""The units that may follow a unit in one amount, and what they mean there: the "m" of "2h 5m" is minutes."""
