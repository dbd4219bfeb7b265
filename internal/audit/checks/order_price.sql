-- A flash order is for its offer's SKU, and costs its units at the offer's price.
SELECT o.id AS order_id, o.offer_id, l.sku_id, l.quantity, l.price, o.total, f.price AS offer_price
FROM orders o JOIN offers f ON f.id = o.offer_id JOIN order_lines l ON l.order_id = o.id
WHERE l.sku_id <> f.sku_id OR l.price <> f.price OR o.total <> l.price * l.quantity
