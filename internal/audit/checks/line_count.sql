-- An offer's count of those waiting is its places that were neither served nor given up, and a closed offer has nobody waiting.
SELECT f.id AS offer_id, f.waiting, f.line_head, f.line_tail, gone.places AS given_up, joined.places AS in_waitlist
FROM offers f
LEFT JOIN (
	SELECT x.offer_id, COUNT(*) AS places FROM line_exits x JOIN offers o ON o.id = x.offer_id WHERE x.place > o.line_head GROUP BY x.offer_id
) gone ON gone.offer_id = f.id
LEFT JOIN (
	SELECT w.offer_id, COUNT(*) AS places FROM waitlist w JOIN offers o ON o.id = w.offer_id WHERE w.place > o.line_head GROUP BY w.offer_id
) joined ON joined.offer_id = f.id
WHERE f.closed <> 0 AND f.waiting <> 0
	OR f.closed = 0 AND f.waiting <> f.line_tail - f.line_head - COALESCE(gone.places, 0)
	OR f.closed = 0 AND f.mode = 'race' AND f.waiting <> COALESCE(joined.places, 0)
