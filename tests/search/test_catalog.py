from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from crossfoot.core import InputError, Query
from crossfoot.search import Catalog, Product, WordSearch, open_search
from support.products import SALSA, TITLES, catalog

CLEAN = 'title,url\n"Tea, Earl Grey",https://a.example/1\nCafé Noir,https://a.example/2\n'


def read(content):
    Path("c.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return Catalog.read(Path("c.csv"))


def titles(shop, text, site=None):
    return [hit.title for hit in shop.search(Query(text=text, site=site))]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN + CLEAN,
        "Export\n\nURL;Price; Title \nhttps://a.example/1;1,50;Tea, Earl Grey\n;;\n"
        "https://a.example/2;2;Café  Noir\n;3,50;\n",
    ],
)
def test_a_catalogue_as_people_export_it_equals_a_clean_one(content):
    query = Query(text="tea cafe")
    assert read(content).search(query) == read(CLEAN).search(query) != []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("name,link\na,b\n", "no header row"),
        ("title,url\n", "no row"),
        ("title,url\nTea, Earl Grey,https://a.example\n", "line 2: more cells"),
        ('title,url\na,b\n"Tea,https://a.example\n', "line 3: broken quotes"),
        (f"title,url\n{'a' * 1001},b\n", "line 2: the title is over"),
        ('title,url,EAN\nTea,u,"3,01762E+12"\n', "line 2: the barcode .* lost its digits"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG"),
    ],
)
def test_a_bad_catalogue_names_the_file_line_and_cause(content, cause):
    with pytest.raises(InputError, match=rf"c\.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("text", "title"),
    [("OEP MED", SALSA), ("EVOO", TITLES[9]), ("RSNBRN", TITLES[15]), ("8ANANAS", "Bananas")],
)
def test_abbreviations_retrieve_their_product_from_among_many(text, title):
    crowd = [f"Omni {a}{b}{c} Medley" for a in "bdfg" for b in "aiu" for c in "kmptz"]
    assert titles(catalog([*crowd, *TITLES]), text)[0] == title


def test_results_keep_to_the_site():
    shop = Catalog(
        Product(title=f"Tea {host}", url=f"https://{host}/1")
        for host in ("www.a.example", "nota.example")
    )
    assert titles(shop, "tea", "a.example") == ["Tea www.a.example"]
    assert titles(shop, "tea", "b.example") == []


@pytest.mark.parametrize("stored", ["036000291452", "0036000291452", "3600029145"])
@pytest.mark.parametrize("printed", ["036000291452", "003600029145"])
def test_a_barcode_matches_with_or_without_padding_and_check_digit(stored, printed):
    for content in (f"title,url,UPC\nTea,u,{stored}", f"title,url\nTea,https://a.example/{stored}"):
        [hit] = read(content).search(Query(text=printed))
        assert hit.listing.codes == (printed,)


@pytest.mark.parametrize("column", ["EAN13", "GTIN-13", "Bar code", "UPC Code", "Item no."])
@pytest.mark.parametrize(
    "saved",
    [
        *("4006381333931.0", "4006381333931,00", '="4006381333931"', "'4006381333931"),
        *("4 006381 333931", "4.006381333931E+12", "036000291452, 4006381333931"),
    ],
)
def test_a_barcode_matches_however_a_spreadsheet_saved_it(column, saved):
    [hit] = read(f"title;url;{column}\nTea;u;{saved}").search(Query(text="4006381333931"))
    assert hit.listing.codes == ("4006381333931",)


def test_a_workbook_is_read_with_its_numbers_as_barcodes():
    book = Workbook()
    for row in (("Title", "URL", "EAN"), ("Tea", "u", 4006381333931)):
        book.active.append(row)
    book.save("c.xlsx")
    assert titles(Catalog.read(Path("c.xlsx")), "4006381333931") == ["Tea"]


def test_a_word_search_finds_whole_words_on_a_site_and_nothing_else():
    words = WordSearch(catalog().products)
    assert titles(words, "unsalted butter", "sobeys.com") == [TITLES[5], TITLES[6]]
    assert titles(words, "unsltd btr", "sobeys.com") == []
    assert titles(words, "butter", "a.example") == titles(words, "butter") == []


def test_brands_are_learnt_from_the_titles():
    shop = catalog([*TITLES, "Olive Loaf", "Green Olive Paste", "Sun Crest® Olive Spread"])
    brands = {hit.title: hit.listing.brand_words for hit in shop.search(Query(text="olive"))}
    assert brands["Harbour Select Extra Virgin Olive Oil"] == 2
    assert brands["Sun Crest® Olive Spread"] == 2
    assert brands["Olive Loaf"] == 0


@given(st.text('ab1 ,;"\n\t()é', max_size=40), st.text(max_size=20))
def test_any_file_is_searched_or_refused(body, text):
    try:
        shop = read(f"title,url\n{body}")
    except InputError as error:
        assert str(error).startswith("c.csv")
    else:
        assert len(titles(shop, text + body)) <= len(shop)


def test_the_catalogue_is_preferred_and_some_search_is_required():
    read(CLEAN)
    web = {"searxng_url": "http://127.0.0.1:1", "brave_key": "key", "timeout": 1}
    assert isinstance(open_search(catalog=Path("c.csv"), **web), Catalog)
    with pytest.raises(InputError, match="--catalog"):
        open_search(catalog=None, searxng_url=None, brave_key="", timeout=1)
