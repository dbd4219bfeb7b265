-- A buyer's points are the sum of their ledger.
SELECT buyer_id, SUM(counted) AS points_counted, SUM(entered) AS points_in_ledger
FROM (
	SELECT id AS buyer_id, net AS counted, 0 AS entered FROM point_totals
	UNION ALL
	SELECT buyer_id, 0, delta FROM point_entries
) points
GROUP BY buyer_id
HAVING SUM(counted) <> SUM(entered)
