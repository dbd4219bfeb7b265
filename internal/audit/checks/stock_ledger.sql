-- Replaying the ledger gives every count of every SKU and offer.
SELECT sku_id, NULLIF(holder, 0) AS offer_id, place, SUM(counted) AS units_counted, SUM(moved) AS units_in_ledger
FROM (
	SELECT id AS sku_id, 0 AS holder, 'outside' AS place, -received AS counted, 0 AS moved FROM stock
	UNION ALL SELECT id, 0, 'available', available, 0 FROM stock
	UNION ALL SELECT id, 0, 'held', held, 0 FROM stock
	UNION ALL SELECT id, 0, 'sold', sold, 0 FROM stock
	UNION ALL SELECT sku_id, id, 'offered', available, 0 FROM offers
	UNION ALL SELECT sku_id, id, 'held', held, 0 FROM offers
	UNION ALL SELECT sku_id, id, 'sold', sold, 0 FROM offers
	UNION ALL
	SELECT sku_id, CASE WHEN source IN ('outside', 'available') THEN 0 ELSE offer_id END, source, 0, -quantity FROM stock_moves
	UNION ALL
	SELECT sku_id, CASE WHEN target IN ('outside', 'available') THEN 0 ELSE offer_id END, target, 0, quantity FROM stock_moves
) entries
GROUP BY sku_id, holder, place
HAVING SUM(counted) <> SUM(moved)
