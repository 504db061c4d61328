-- name: reviews
-- Holdouts that are not eligible are selected too, since they also stay out of teaching.
SELECT r.id, r.version, r.conversation, r.partition, r.excerpt, r.items, a.active AS eligible
FROM supplier_reviews AS r
LEFT JOIN administrators AS a ON a.id = r.reviewed_by
WHERE a.active OR r.partition = 'holdout'
ORDER BY r.id;

-- name: change_token
