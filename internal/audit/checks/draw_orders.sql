-- An order on a draw is for one unit, came from its line after the draw, and belongs to a buyer who entered.
SELECT o.id AS order_id, o.offer_id, o.buyer_id, o.units, f.stage
FROM offers f JOIN orders o ON o.offer_id = f.id
LEFT JOIN entries e ON e.offer_id = o.offer_id AND e.buyer_id = o.buyer_id
WHERE f.mode = 'draw' AND (o.units <> 1 OR o.claim_key >= 0 OR f.stage <> 'drawn' OR e.buyer_id IS NULL)
