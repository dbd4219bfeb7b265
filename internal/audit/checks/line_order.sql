-- A line's orders were placed in the order of their places, each for the buyer who had that place, and none for a place that was given up or not yet reached.
SELECT o.id AS order_id, o.offer_id, o.buyer_id, o.place, o.place_before, f.line_head
FROM (
	SELECT id, offer_id, buyer_id, units, -claim_key AS place, LAG(-claim_key) OVER (PARTITION BY offer_id ORDER BY id) AS place_before
	FROM orders WHERE offer_id <> 0 AND claim_key < 0
) o
JOIN offers f ON f.id = o.offer_id
LEFT JOIN waitlist w ON w.offer_id = o.offer_id AND w.place = o.place
LEFT JOIN line_exits x ON x.offer_id = o.offer_id AND x.place = o.place
WHERE o.place <= o.place_before OR o.place > f.line_head OR x.place IS NOT NULL OR w.buyer_id <> o.buyer_id OR w.quantity < o.units
