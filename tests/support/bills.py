"""One made-up invoice as text, as an e-invoice, inside a PDF and inside a mail."""

import io
from email.message import EmailMessage

import pypdfium2

SELLER = "Specimen Pottery Ltd"
VALUES = {
    "vendor": SELLER,
    "invoice_number": "SP-3107",
    "issue_date": "2026-04-23",
    "currency": "GBP",
    "total_minor": 7140,
    "net_minor": 5950,
    "vat_minor": 1190,
    "vat_rate_bps": 2000,
}
TERMS = {"seller": SELLER, "number": "SP-3107", "date": "2026-04-23", "kind": "380"}
TERMS |= {"net": "59.50", "vat": "11.90", "total": "71.40", "due": "71.40", "currency": "GBP"}
PRINTED = """{seller}
8 Kiln Street, Stoke ST1 2AB, United Kingdom
INVOICE
Invoice number: {number}
Invoice date: {date}
Stoneware mugs        £{net}
Subtotal              £{net}
VAT 20%               £{vat}
Total                 £{total}"""
UBL = """<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
  xmlns:a="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
  xmlns:b="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
<b:ID>{number}</b:ID><b:IssueDate>{date}</b:IssueDate><b:InvoiceTypeCode>{kind}</b:InvoiceTypeCode>
<b:DocumentCurrencyCode>{currency}</b:DocumentCurrencyCode>
<a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>The Mug Shop</b:Name></a:PartyName>
  <a:PartyLegalEntity><b:RegistrationName>{seller}</b:RegistrationName></a:PartyLegalEntity>
</a:Party></a:AccountingSupplierParty>
<a:TaxTotal><b:TaxAmount currencyID="SEK">150.00</b:TaxAmount></a:TaxTotal>
<a:TaxTotal><b:TaxAmount currencyID="{currency}">{vat}</b:TaxAmount>
  <a:TaxSubtotal><a:TaxCategory><b:Percent>20</b:Percent></a:TaxCategory></a:TaxSubtotal>
</a:TaxTotal>
<a:LegalMonetaryTotal>
  <b:TaxExclusiveAmount currencyID="{currency}">{net}</b:TaxExclusiveAmount>
  <b:TaxInclusiveAmount currencyID="{currency}">{total}</b:TaxInclusiveAmount>
  <b:PayableAmount currencyID="{currency}">{due}</b:PayableAmount>
</a:LegalMonetaryTotal>
</Invoice>
"""
CII = """<?xml version="1.0" encoding="UTF-8"?>
<m:CrossIndustryInvoice xmlns:m="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
  xmlns="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
  xmlns:u="urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100">
<m:ExchangedDocument><ID>{number}</ID><TypeCode>{kind}</TypeCode>
  <IssueDateTime><u:DateTimeString format="102">{compact_date}</u:DateTimeString></IssueDateTime>
</m:ExchangedDocument>
<m:SupplyChainTradeTransaction>
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>{seller}</Name></SellerTradeParty>
  <BuyerTradeParty><Name>Example Tea Rooms Ltd</Name></BuyerTradeParty>
</ApplicableHeaderTradeAgreement>
<ApplicableHeaderTradeSettlement><InvoiceCurrencyCode>{currency}</InvoiceCurrencyCode>
  <ApplicableTradeTax><RateApplicablePercent>20.00</RateApplicablePercent></ApplicableTradeTax>
  <SpecifiedTradeSettlementHeaderMonetarySummation>
    <TaxBasisTotalAmount>{net}</TaxBasisTotalAmount>
    <TaxTotalAmount currencyID="{currency}">{vat}</TaxTotalAmount>
    <GrandTotalAmount>{total}</GrandTotalAmount><DuePayableAmount>{due}</DuePayableAmount>
  </SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement>
</m:SupplyChainTradeTransaction>
</m:CrossIndustryInvoice>
"""


def filled(template=PRINTED, **changes):
    terms = TERMS | changes
    return template.format(**terms, compact_date=terms["date"].replace("-", ""))


def with_attachment(pdf, xml):
    document, saved = pypdfium2.PdfDocument(pdf), io.BytesIO()
    document.new_attachment("factur-x.xml").set_data(xml.encode())
    document.save(saved)
    document.close()
    return saved.getvalue()


def mail(body="See the attachment.", *attachments, subject="Your invoice", html=None):
    """Each attachment is another mail, or a file's name and its bytes."""
    message = EmailMessage()
    message["From"] = "Example Tea Rooms Ltd <office@tearooms.example>"
    message["Subject"] = subject
    message.set_content(body)
    if html:
        message.add_alternative(html, subtype="html")
    for attachment in attachments:
        if isinstance(attachment, EmailMessage):
            message.add_attachment(attachment)
        else:
            name, data = attachment
            message.add_attachment(data, "application", "octet-stream", filename=name)
    return message
