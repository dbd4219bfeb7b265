-- A claim, or a checkout token, has one outcome: one order, or one loss.
SELECT offer_id, buyer_id, claim_key, SUM(won) AS wins, SUM(1 - won) AS losses
FROM (
	SELECT offer_id, buyer_id, claim_key, 1 AS won FROM orders
	UNION ALL
	SELECT offer_id, buyer_id, claim_key, 0 FROM lost_claims
) outcomes
GROUP BY offer_id, buyer_id, claim_key
HAVING COUNT(*) > 1
