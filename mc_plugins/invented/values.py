"""Names, numbers, dates, addresses and codes, in the many ways that people write them."""

import random
import re
from string import ascii_uppercase

from mc_plugins.invented.lexicon import WORDS

# <sort> stands for a value of that sort, <Sort> and <SORT> for it with capitals, and <2-9> for a number.
_FORMS = {
    "made": "<syllable><syllable>|<syllable><syllable><syllable>|<syllable><syllable>n|<syllable><syllable>rd",
    "name": "<Noun>|<Noun>|<Noun>|<Made>|<Noun> <Noun>|<Noun> <2-900>|<Made> <letter>",
    "program": "<made>|<Made>|<noun>|<term>|<term>-<term>|<noun>d|<Noun>|<term> <term>",
    "person": "<first> <Made>|<first> <Made>|<first> <Noun>|<first> <Made>son|<letter>. <Made>|Dr <first> <Made>"
    "|<first>",
    "company": "<Made> <trade>|<Noun> <trade>|<Made> <Noun> <trade>|<Made>",
    "street": "<1-240> <Noun> <way>|<1-99> <Made> <way>, <town>|Unit <1-30>, <Noun> <way>",
    "room": "Room <1-420>|the <Noun> Room|Hall <letter>|<letter><100-399>|Studio <1-9>",
    "small": "<1-12>|<2-70>",
    "count": "<2-99>|<10-990>|<1-95>,<100-999>|<1000-9000>",
    "decimal": "<0-9>.<0-9>|<10-99>.<0-9>|<0-99>.<10-99>|<1-100>",
    "amount": "<5-990>|<1-999>.<two>|<1-99>,<100-999>|<1-40>,<100-999>.<two>",
    "money": "$<amount>|$<amount>|£<amount>|€<amount>|<amount>|EUR <amount>|<amount> USD|<amount> euros"
    "|$<decimal> million",
    "sign": "-|-|-|\u2212|+|",
    "signed": "<sign><decimal>",
    "signed money": "<sign><money>|<money>",
    "percent": "<1-99>%|<decimal>%|<1-60> percent|<decimal> %",
    "signed percent": "<sign><percent>",
    "temperature": "<signed> °C|<sign><1-40> °C|<signed>°C|<sign><1-90> °F|<sign><1-40> degrees",
    "distance": "<count> km|<count> miles",
    "weight": "<decimal> kg|<10-900> g|<decimal> lb|<1-40> tonnes",
    "length": "<decimal> m|<10-400> cm|<10-990> mm|<2-90> feet|<2-80> inches",
    "area": "<20-900> m²|<count> sq ft|<20-900> square metres|<decimal> hectares",
    "dose": "<5-800> mg|<decimal> ml|<1-3> tablets",
    "power": "<5-990> W|<decimal> kW|<5-240> volts",
    "speed": "<20-300> km/h|<20-150> mph|<10-900> Mbit/s|<count> rpm",
    "bytes": "<1-512> GB|<1-900> MB|<1-20> TB|<1-64> GiB|<2-99> megabytes",
    "duration": "<2-90> <unit>|<2-36> <unit>|<spelled> <unit>|one year|1 month|<2-30> working days"
    "|<spelled> business days",
    "unit": "days|days|weeks|months|years|hours",
    "moment": "<2-120> seconds|<10-900> ms|<2-60> minutes|<2-90>s",
    "year": "<1890-2030>|<2015-2030>",
    "date": "<1-28> <month> <year>|<month> <1-28>, <year>|<year>-<twelve>-<10-28>|<10-28>/<twelve>/<year>"
    "|<1-28> <month>|<weekday> <1-28> <month>|<10-28>.<twelve>.<year>|<1-12>/<1-28>/<year>",
    "twelve": "0<1-9>|0<1-9>|<10-12>",
    "two": "<0-9><0-9>|00|50",
    "time": "<twelve>:<0-5>0|<13-23>:<0-5>5|<1-11> am|<1-11>:30 pm|<1-11> p.m.|<6-22>:00 UTC",
    "port": "<20-999>|<1024-9999>|<10000-65000>",
    "code": "<letter><letter>-<100-99999>|<letter><letter><letter>-<year>-<100-999>|<10000-9999999>|<letter><100-9999>"
    "|<letter><letter><10-99> <letter><letter><letter>|<year>/<100-9999>|<letter><1-9><letter>-<10-999><letter>",
    "iban": "<letter><letter><10-99> <four> <four> <four> <four>|<letter><letter><10-99><four><four><four>"
    "|<four><four>",
    "four": "<1000-9999>|0<100-999>",
    "phone": "+<1-49> <20-999> <100-999> <four>|(<200-999>) 555-<four>|0<100-1999> <100-999> <100-999>|555-<four>"
    "|+1 (<200-999>) 555-<four>|+<30-49> <1-9> <two> <two> <two> <two>",
    "domain": "<made>.example|<noun>-<term>.example.com|<made>.example.org|example.net|<noun><made>.test",
    "email": "<term>@<domain>|<made>.<made>@<domain>|<term>_<term>@<domain>|<noun>-<term>@<domain>"
    "|<made><1-99>@<domain>",
    "host": "<term>.<domain>|<term>-<1-20>.<made>.internal|10.<0-255>.<0-255>.<1-254>|<made><twelve>",
    "url": "https://<domain>/<term>|https://<term>.<domain>/<term>/<noun>.html|www.<domain>"
    "|http://<domain>/<term>?id=<count>",
    "file": "<term>.<suffix>|<made>.<suffix>|<term>_<term>.<suffix>|<term>",
    "suffix": "conf|yaml|json|ini|log|txt|db|cfg|xml|csv|toml",
    "path": "/etc/<made>/<file>|/var/<term>/<made>/<file>|~/.<made>/<file>|/usr/share/<term>/<made>|./<term>/<file>"
    "|C:\\<Made>\\<Term>\\<file>|<term>/<term>.<suffix>|/opt/<made>/|$HOME/.<term>/<made>/<file>|<made>.<suffix>",
    "version": "<0-12>.<0-30>.<0-20>|v<1-9>.<0-20>|<1-24>.<0-12>|<1-5>.<0-9>.<0-9>-rc<1-4>|v<0-4>.<0-19>.<0-9>",
    "option": "--<term>|--<term>-<term>|--enable-<noun>|--with-<term>",
    "variable": "<MADE>_<TERM>|<TERM>_<TERM>|<term>_<term>|<term>.<term>.<noun>",
    "command": "<made> <term>|<made> start <option>|make <term>|<made>ctl <term> <term>",
}
_CHOICES = {
    **{sort: forms.split("|") for sort, forms in _FORMS.items()},
    **WORDS,
    "letter": list(ascii_uppercase),
    "syllable": [first + rest for first in "bcdfghklmnprstvw" for rest in ("a", "e", "i", "o", "u", "ar", "el", "in")],
}
_SLOT = re.compile(r"<(?:(\d+)-(\d+)|([A-Za-z ]+))>")


def value(sort: str, draw: random.Random) -> str:
    return values(sort, 1, draw)[0]


def values(sort: str, count: int, draw: random.Random) -> list[str]:
    """Mostly written in one way, as in a column. Some may be equal."""
    forms = draw.choices(_CHOICES[sort], k=count)
    if _SLOT.search(forms[0]) and draw.random() < 0.8:
        forms = forms[:1] * count
    return [_SLOT.sub(lambda slot: _filled(slot, draw), form) for form in forms]


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _filled(slot: re.Match[str], draw: random.Random) -> str:
    low, high, sort = slot.groups()
    if not sort:
        return str(draw.randint(int(low), int(high)))
    text = value(sort.lower(), draw)
    return text.upper() if sort.isupper() else capitalized(text) if sort.istitle() else text
