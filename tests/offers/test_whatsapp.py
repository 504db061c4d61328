import zipfile

import pytest

from crossfoot.core import InputError
from crossfoot.offers import read_messages, split_messages

LIST = "*SAMSUNG*\nA15 4/64: 28,300\n\nA25 61k"


@pytest.mark.parametrize(
    "stamp",
    [
        "14/03/2026, 09:05 - ",
        "3/14/26, 9:05\u202fAM - ",
        "14.03.26, 09:05 - ",
        "14/3/26 9:05 p.\xa0m. - ",
        "2026-03-14 09.05 - ",
        "[14/03/2026, 09:05:33] ",
        "[3/14/26, 9:05:33\u202fPM] ",
        "[09:05, 14/03/2026] ",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_export_gives_its_messages_whole_and_without_its_notices(stamp, end):
    lines = [
        "Messages and calls are end-to-end encrypted.",
        "Traders: \u200eMessages and calls are end-to-end encrypted.",
        f"Ali Traders: {LIST}",
        "Ali Traders: <Media omitted>",
        "Ali Traders: \u200eimage omitted",
        "Ali Traders: This message was deleted",
        "+92 300 0000000: IMG-0001.jpg (file attached)\nY18 33k <This message was edited>",
    ]
    export = "".join(f"{stamp}{line}\n" for line in lines).replace("\n", end)
    assert [(message.sender, message.text) for message in split_messages(export)] == [
        ("Ali Traders", LIST),
        ("+92 300 0000000", "Y18 33k"),
    ]


@pytest.mark.parametrize("text", [LIST, "Rates\n14/03/2026, 09:05 - note: A15 28k"])
def test_other_text_is_one_message(text):
    assert [message.text for message in split_messages(text)] == [text]


def test_an_export_is_read_from_its_archive(tmp_path):
    path = tmp_path / "WhatsApp Chat.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_chat.txt", f"[14/03/2026, 09:05:33] Ali: {LIST}\r\n")
        archive.writestr("notes.txt", "other")
    assert [message.text for message in read_messages(path)] == [LIST]
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match=r"Chat.zip.*cannot be opened"):
        read_messages(path)
