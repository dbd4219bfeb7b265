-- A SKU's units received are those available, in offers, held and sold.
SELECT sku_id, SUM(received) AS units_received, SUM(counted) AS units_counted
FROM (
	SELECT id AS sku_id, received, available + held + sold AS counted FROM stock
	UNION ALL
	SELECT sku_id, 0, available + held + sold FROM offers
) counts
GROUP BY sku_id
HAVING SUM(received) <> SUM(counted)
