"""A list's counter in each of the ways that it can be written. Styles have their names in ECMA-376."""

from string import ascii_lowercase

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix",
          5: "v", 4: "iv", 1: "i"}  # fmt: skip
_MOST = 9999  # letters and roman numerals grow with the number, so past this they are not shown
_DIGITS = {
    "decimalFullWidth": "０１２３４５６７８９",
    "hindiNumbers": "०१२३४५६७८९",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "ideographDigital": "〇一二三四五六七八九",
}
# After its last letter, an alphabet goes on with aa, bb, cc.
_ALPHABETS = {"lowerLetter": ascii_lowercase, "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя"}
_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ"
    "ハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラム"
    "ウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    "lowerGreek": "αβγδε",  # programs part ways from the sixth on
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen "
    "Fifteen Sixteen Seventeen Eighteen Nineteen Twenty",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth "
    "Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth",
}
_CAPITALS = {
    "upperLetter": "lowerLetter",
    "upperAlpha": "lowerAlpha",
    "upperRoman": "lowerRoman",
    "russianUpper": "russianLower",
}
_COUNTING = {"chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCounting",
             "taiwaneseCountingThousand"}  # fmt: skip
IN_WORDS = {"ordinal", "cardinalText", "ordinalText"}  # these follow the language, and are given in English


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text


def _alphabetic(number: int) -> str:
    """OpenDocument's letters, which go on with aa, ab, ac."""
    rounds, at = divmod(number - 1, len(ascii_lowercase))
    return (_alphabetic(rounds) if rounds else "") + ascii_lowercase[at]


def _counted(number: int) -> str:
    tens, ones = divmod(number, 10)
    digits = _DIGITS["ideographDigital"]
    return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + (digits[ones] if ones else "")


def numeral(number: int, style: str) -> str | None:
    """None where we cannot be sure how it is shown, since a wrong number is worse than none."""
    if style in ("decimal", "decimalHalfWidth", "decimalZero"):
        return f"{number:02}" if style == "decimalZero" else str(number)
    if style in ("none", "bullet"):
        return ""
    if not 0 < number <= _MOST:
        return None
    if style in _CAPITALS:
        return (numeral(number, _CAPITALS[style]) or "").upper()
    if style in _DIGITS:
        return "".join(_DIGITS[style][int(digit)] for digit in str(number))
    if letters := _ALPHABETS.get(style):
        rounds, at = divmod(number - 1, len(letters))
        return letters[at] * (rounds + 1)
    if series := _SERIES.get(style):
        return "".join((series.split() if " " in series else series)[number - 1 : number]) or None
    if style == "lowerAlpha":
        return _alphabetic(number)
    if style == "ordinal":
        ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending}"
    if style in _COUNTING and number < 100:
        return _counted(number)
    return _roman(number) if style == "lowerRoman" else None
