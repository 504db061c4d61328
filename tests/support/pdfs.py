def at(x, y, text, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td ({text}) Tj ET "


def pdf_with(content, *, catalog="", page="", resources="", stream="", objects="", trailer=""):
    """A one-page PDF from raw drawing operators. PDFium rebuilds its missing index."""
    content = content.encode() if isinstance(content, str) else content
    head = f"""%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R {catalog} >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] {page} /Contents 4 0 R
  /Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Courier
  /Encoding /WinAnsiEncoding >> >>
  {resources} >> >> endobj
4 0 obj << /Length {len(content)} {stream} >>
stream
"""
    tail = f"\nendstream endobj\n{objects}\ntrailer << /Root 1 0 R {trailer} >>\n%%EOF\n"
    return head.encode() + content + tail.encode()
