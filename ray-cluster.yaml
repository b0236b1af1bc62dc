# A head and up to 64 spot CPUs on AWS. See docs/cloud.md; use it from the project's root.
cluster_name: simctl
auth_mode: token  # `ray up` makes a token, and sends it to every node
max_workers: 4
upscaling_speed: 4.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false  # terminate idle workers; a stopped one still costs its disk

auth:
  ssh_user: ubuntu

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # the driver has the head to itself
    node_config:
      InstanceType: m7a.xlarge
      ImageId: &ubuntu resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 40, VolumeType: gp3}
      # From docs/examples/aws-role.yaml. Ray's default role may not look up the image above.
      IamInstanceProfile: {Name: simctl-head}
  # The autoscaler mixes these kinds of spot machine, and avoids one that has run out. Workers have
  # no role: they get all that they need from the head.
  c7a: &spot
    min_workers: 0
    max_workers: 4
    resources: {CPU: 16}
    node_config: &machine
      InstanceType: c7a.4xlarge
      ImageId: *ubuntu
      BlockDeviceMappings: *disk
      InstanceMarketOptions: {MarketType: spot}
  m7a: {<<: *spot, node_config: {<<: *machine, InstanceType: m7a.4xlarge}}
  c7i: {<<: *spot, node_config: {<<: *machine, InstanceType: c7i.4xlarge}}
  c6a: {<<: *spot, node_config: {<<: *machine, InstanceType: c6a.4xlarge}}

file_mounts:
  "~/simctl": "."
rsync_exclude: [".git", ".venv", "build", "runs"]
rsync_filter: [".gitignore"]

# These replace Ray's defaults, which install a nightly Ray and open the dashboard to the network.
setup_commands:
  - sudo cloud-init status --wait || true
  - sudo apt-get update && sudo apt-get -o DPkg::Lock::Timeout=300 install -y python3-venv
  - python3 -m venv ~/venv
  - ~/venv/bin/pip install -c ~/simctl/constraints.txt "$HOME/simctl[s3]" boto3
  - grep -q venv/bin ~/.bashrc || echo 'export PATH="$HOME/venv/bin:$PATH"' >> ~/.bashrc
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --object-manager-port=8076
    --autoscaling-config=~/ray_bootstrap_config.yaml --dashboard-host=127.0.0.1
    --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; RAY_enable_worker_prestart=0 ray start --address=$RAY_HEAD_IP:6379
    --object-manager-port=8076 --disable-usage-stats
