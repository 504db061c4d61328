-- The default schema for receipt evidence, format 2. SQLite has it without the "budget." prefix.

CREATE TABLE budget.expenses (
    id INTEGER PRIMARY KEY,
    store_name TEXT,
    receipt_filename TEXT NOT NULL,
    subtotal NUMERIC,
    taxes NUMERIC, -- only what is added to the items' prices
    total NUMERIC,
    purchase_date DATE,
    currency TEXT -- ISO 4217
);
CREATE INDEX expenses_by_filename ON budget.expenses (lower(receipt_filename));

-- Discounts, deposits, tips and rounding are items too, so that the items add up.
CREATE TABLE budget.expense_items (
    id INTEGER PRIMARY KEY,
    expense_id INTEGER NOT NULL REFERENCES budget.expenses (id),
    item_name TEXT NOT NULL,
    quantity NUMERIC,
    unit_cost NUMERIC,
    line_total NUMERIC
);
CREATE INDEX items_by_expense ON budget.expense_items (expense_id);

CREATE TABLE budget.receipt_evidence (
    id INTEGER PRIMARY KEY,
    expense_id INTEGER NOT NULL UNIQUE REFERENCES budget.expenses (id),
    source_reference TEXT NOT NULL, -- relative to the receipt root
    source_sha256 TEXT
);
CREATE INDEX evidence_by_hash ON budget.receipt_evidence (source_sha256);

CREATE TABLE budget.receipt_ocr_runs (
    id INTEGER PRIMARY KEY, -- the highest is the latest
    evidence_id INTEGER NOT NULL REFERENCES budget.receipt_evidence (id),
    artifact_error TEXT
);
CREATE INDEX runs_by_evidence ON budget.receipt_ocr_runs (evidence_id);

CREATE TABLE budget.receipt_ocr_passes (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES budget.receipt_ocr_runs (id),
    engine TEXT NOT NULL,
    variant TEXT NOT NULL,
    page_number INTEGER NOT NULL,
    extracted_text TEXT NOT NULL
);
CREATE INDEX passes_by_run ON budget.receipt_ocr_passes (run_id);

-- The box is in fractions of the upright page, from its top left corner.
CREATE TABLE budget.receipt_ocr_lines (
    id INTEGER PRIMARY KEY,
    pass_id INTEGER NOT NULL REFERENCES budget.receipt_ocr_passes (id),
    page_number INTEGER NOT NULL,
    line_number INTEGER NOT NULL,
    text TEXT NOT NULL,
    x REAL,
    y REAL,
    width REAL,
    height REAL
);
CREATE INDEX lines_by_pass ON budget.receipt_ocr_lines (pass_id);
