-- No buyer's live orders hold more of an offer than its limit.
SELECT o.offer_id, o.buyer_id, SUM(o.units) AS units_ordered, f.limit_per_buyer
FROM orders o JOIN offers f ON f.id = o.offer_id
WHERE o.status <> 'cancelled'
GROUP BY o.offer_id, o.buyer_id, f.limit_per_buyer
HAVING SUM(o.units) > f.limit_per_buyer
