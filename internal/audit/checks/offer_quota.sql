-- An offer's quota is its units available, held, sold and returned, and a closed offer has none available.
SELECT id AS offer_id, quota, available, held, sold, returned, closed FROM offers
WHERE quota <> available + held + sold + returned OR (closed <> 0 AND available <> 0)
