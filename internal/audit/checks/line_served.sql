-- Every place that a line has passed got an order, or was given up.
SELECT f.id AS offer_id, f.line_head, served.places AS served, gone.places AS given_up
FROM offers f
LEFT JOIN (SELECT offer_id, COUNT(*) AS places FROM orders WHERE claim_key < 0 GROUP BY offer_id) served ON served.offer_id = f.id
LEFT JOIN (
	SELECT x.offer_id, COUNT(*) AS places FROM line_exits x JOIN offers o ON o.id = x.offer_id WHERE x.place <= o.line_head GROUP BY x.offer_id
) gone ON gone.offer_id = f.id
WHERE f.line_head <> COALESCE(served.places, 0) + COALESCE(gone.places, 0)
