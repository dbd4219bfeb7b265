#!/bin/sh
# Keeps at least this many sale nodes running, and waits until they are ready.
# A rush is over before an autoscaler notices it, so run this some minutes ahead, and with 2 afterwards.
#
#   scale.sh 12
set -eu
nodes=${1:?how many sale nodes?}
kubectl="kubectl --namespace ${NAMESPACE:-flashmall}"

most=$($kubectl get hpa flashmall-sale --output 'jsonpath={.spec.maxReplicas}')
$kubectl patch hpa flashmall-sale --patch "{\"spec\": {\"minReplicas\": $nodes, \"maxReplicas\": $((nodes > most ? nodes : most))}}"
for _ in $(seq 300); do
	ready=$($kubectl get deployment flashmall-sale --output 'jsonpath={.status.readyReplicas}')
	if [ "${ready:-0}" -ge "$nodes" ]; then
		echo "$ready sale nodes are ready"
		exit
	fi
	sleep 2
done
echo "only ${ready:-0} of $nodes sale nodes are ready" >&2
exit 1
