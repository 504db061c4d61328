-- name: receipts
-- Every receipt, oldest first. The columns purchase_date and currency are read if they are there.
SELECT e.id AS receipt_id, e.*
FROM budget.expenses e
ORDER BY e.id;

-- name: receipt
-- Newest first.
SELECT e.id AS receipt_id, e.store_name, e.receipt_filename, e.subtotal, e.taxes, e.total,
       s.source_reference, s.source_sha256
FROM budget.expenses e
LEFT JOIN budget.receipt_evidence s ON s.expense_id = e.id
WHERE lower(e.receipt_filename) = lower(:receipt_filename)
ORDER BY e.id DESC;

-- name: items
-- Every item of the receipt, whether or not someone has accepted a product for it.
SELECT item_name, quantity, unit_cost, line_total
FROM budget.expense_items
WHERE expense_id = :receipt_id
ORDER BY id;

-- name: ocr_run
-- The latest run.
SELECT r.id AS run_id, r.artifact_error
FROM budget.receipt_ocr_runs r
JOIN budget.receipt_evidence s ON s.id = r.evidence_id
WHERE s.expense_id = :receipt_id
ORDER BY r.id DESC
LIMIT 1;

-- name: ocr_lines
SELECT p.id AS pass_id, p.engine, p.variant, l.page_number, l.text, l.x, l.y, l.width, l.height
FROM budget.receipt_ocr_passes p
JOIN budget.receipt_ocr_lines l ON l.pass_id = p.id
WHERE p.run_id = :run_id
ORDER BY p.id, l.page_number, l.line_number;
