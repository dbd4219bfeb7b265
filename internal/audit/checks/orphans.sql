-- Every row of the books belongs to a row that exists. A rehearsal, whose ids are from 2^62, has no accounts and no product.
SELECT 'order' AS missing, l.order_id AS missing_id, 'order_lines' AS needed_by
FROM order_lines l LEFT JOIN orders o ON o.id = l.order_id WHERE o.id IS NULL
UNION ALL
SELECT 'order', p.order_id, 'payments' FROM payments p LEFT JOIN orders o ON o.id = p.order_id WHERE o.id IS NULL
UNION ALL
SELECT 'buyer', o.buyer_id, 'orders' FROM orders o LEFT JOIN buyers b ON b.id = o.buyer_id WHERE b.id IS NULL
	AND NOT (o.buyer_id >> 62 = 1 AND o.offer_id IN (SELECT id FROM rehearsals))
UNION ALL
SELECT 'offer', o.offer_id, 'orders' FROM orders o LEFT JOIN offers f ON f.id = o.offer_id WHERE o.offer_id <> 0 AND f.id IS NULL
UNION ALL
SELECT 'sku', s.id, 'stock' FROM stock s LEFT JOIN skus k ON k.id = s.id WHERE k.id IS NULL AND s.id NOT IN (SELECT id FROM rehearsals)
UNION ALL
SELECT 'order', s.order_id, 'shipments' FROM shipments s LEFT JOIN orders o ON o.id = s.order_id WHERE o.id IS NULL
UNION ALL
SELECT 'refund_request', l.request_id, 'refund_lines' FROM refund_lines l LEFT JOIN refund_requests r ON r.id = l.request_id WHERE r.id IS NULL
UNION ALL
SELECT 'coupon', h.coupon_id, 'held_coupons' FROM held_coupons h LEFT JOIN coupons c ON c.id = h.coupon_id WHERE c.id IS NULL
