-- No count of a SKU or an offer is negative.
SELECT id AS sku_id, NULL AS offer_id, available, held, sold, NULL AS returned FROM stock
WHERE available < 0 OR held < 0 OR sold < 0
UNION ALL
SELECT sku_id, id, available, held, sold, returned FROM offers
WHERE available < 0 OR held < 0 OR sold < 0 OR returned < 0
