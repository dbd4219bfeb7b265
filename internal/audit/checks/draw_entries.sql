-- A draw has its seed, the entries that it published, and once it is made a place in its ranking for each.
SELECT f.id AS offer_id, f.stage, d.entries AS published, entered.buyers AS entered, ranked.bytes AS ranking_bytes, f.line_tail
FROM offers f
LEFT JOIN draws d ON d.id = f.id
LEFT JOIN (SELECT offer_id, COUNT(*) AS buyers FROM entries GROUP BY offer_id) entered ON entered.offer_id = f.id
LEFT JOIN (SELECT offer_id, SUM(LENGTH(buyers)) AS bytes FROM rankings GROUP BY offer_id) ranked ON ranked.offer_id = f.id
WHERE f.mode = 'draw' AND d.id IS NULL
	OR f.stage IN ('listed', 'valued', 'drawn') AND d.entries <> COALESCE(entered.buyers, 0)
	OR f.stage = 'drawn' AND (f.line_tail <> d.entries OR 8 * d.entries <> COALESCE(ranked.bytes, 0))
