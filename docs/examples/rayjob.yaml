# For KubeRay 1.7, with the image of the Dockerfile beside this:  kubectl apply -f rayjob.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: simctl
  annotations:
    eks.amazonaws.com/role-arn: ROLE  # on EKS: one that may read and write the bucket
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: simctl
spec:
  entrypoint: simctl launch --resume --workers 64 --tolerance 0.1 --mirror s3://BUCKET/night
  backoffLimit: 5  # each try has a new cluster, and goes on from the mirror
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    headGroupSpec:
      rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}  # the driver's alone
      template:
        spec:
          serviceAccountName: simctl
          containers:
            - name: head
              image: REGISTRY/simctl
              resources:
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: workers
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: REGISTRY/simctl
                env:  # or Ray keeps an idle process for each CPU
                  - {name: RAY_enable_worker_prestart, value: "0"}
                resources:
                  limits: {cpu: "16", memory: 8Gi}
