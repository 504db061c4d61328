"""Price lists of any length, and a fake reader of them."""

import json
import re

from crossfoot.core import ChatReply

BRANDS = ["Samsung", "Vivo", "Oppo", "Tecno", "Realme", "Infinix"]
ROW = re.compile(r"(\w+) (\d+)/(\d+) 👉 ([\d,]+)")


def price_list(rows, section=17):
    """The text, and the values of each row."""
    lines, items = ["Today's rates"], []
    for number in range(rows):
        brand = BRANDS[number // section % len(BRANDS)]
        if number % section == 0:
            lines += ["", f"*{brand.upper()} BOX PACK PTA*"]
        price = 20_000 + 100 * number
        lines.append(f"Q{number + 1} 4/64 👉 {price:,}")
        item = {"brand": brand, "model": f"Q{number + 1}", "ram": 4, "storage": 64}
        items.append(item | {"condition": "new", "approval": "PTA", "price": price})
    return "\n".join([*lines, "", "Cash only"]), items


def fake_items(text):
    """Each row, with the brand of the last heading that the text shows above it."""
    brand, items = None, []
    for line in text.split("\n"):
        if line.startswith("*"):
            brand = line.strip("*").split()[0].title()
        for model, ram, storage, price in ROW.findall(line):
            items.append(
                {"brand": brand, "model": model, "ram": ram, "storage": storage, "price": price}
            )
    return items


def fake_reader(most=23, keep=lambda items: items):
    """A script for `FakeModel` that is cut off past `most` rows."""

    def answer(request):
        items = fake_items(request.messages[-1].content)
        return ChatReply(text=json.dumps({"items": keep(items)}), cut_off=len(items) > most)

    return answer
