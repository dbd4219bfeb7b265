-- A coupon's copies are as many as it counts, within its supply and its limit per buyer.
SELECT c.id AS coupon_id, c.supply, c.claimed, SUM(h.copies) AS copies_held, c.limit_per_buyer, MAX(h.copies) AS most_with_one_buyer
FROM coupons c LEFT JOIN (SELECT coupon_id, COUNT(*) AS copies FROM held_coupons GROUP BY coupon_id, buyer_id) h ON h.coupon_id = c.id
GROUP BY c.id, c.supply, c.claimed, c.limit_per_buyer
HAVING COALESCE(SUM(h.copies), 0) <> c.claimed OR c.claimed > c.supply OR MAX(h.copies) > c.limit_per_buyer
