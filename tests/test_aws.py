"""ray-cluster.yaml through Ray's own AWS provider, against moto's server on loopback."""

import contextlib
import json
import shutil

import boto3
import botocore.client
import pytest
import yaml
from aiobotocore.client import AioBaseClient
from moto.iam.access_control import IAMPolicy, PermissionResult
from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.autoscaler.tags import TAG_RAY_NODE_KIND, TAG_RAY_NODE_STATUS

from cluster import api
from tests.helpers import ROOT

TEMPLATE = yaml.safe_load((ROOT / "docs/examples/aws-role.yaml").read_text())["Resources"]
PROFILE = TEMPLATE["Profile"]["Properties"]["InstanceProfileName"]
# IAM's actions for S3's calls, where their names differ.
S3_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket", "HeadBucket": "ListBucket"}


def cluster_file():
    return prepare_config(yaml.safe_load((ROOT / "ray-cluster.yaml").read_text()))


def head_policy():
    [policy] = TEMPLATE["Role"]["Properties"]["Policies"]
    statements = [dict(statement) for statement in policy["PolicyDocument"]["Statement"]]
    for statement in statements:
        if isinstance(statement["Resource"], dict):
            statement["Resource"] = statement["Resource"]["Fn::Sub"].replace("${Bucket}", "runs")
    return json.dumps(policy["PolicyDocument"] | {"Statement": statements})


def rights_for(service, call, arguments):
    """Each action and resource that a call needs, with those that EC2 uses on its behalf."""
    if service == "s3":
        key = f"/{arguments['Key']}" if "Key" in arguments else ""
        yield f"s3:{S3_ACTIONS.get(call, call)}", f"arn:aws:s3:::{arguments['Bucket']}{key}"
        return
    yield f"{service}:{call}", "*"
    if call == "RunInstances":
        if (image := arguments["ImageId"]).startswith("resolve:ssm:"):
            yield "ssm:GetParameters", f"arn:aws:ssm:us-west-2::parameter{image.split(':')[2]}"
        if "TagSpecifications" in arguments:
            yield "ec2:CreateTags", "*"
        if "IamInstanceProfile" in arguments:
            yield "iam:PassRole", "*"
        if "InstanceMarketOptions" in arguments:
            role = "aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot"
            yield "iam:CreateServiceLinkedRole", f"arn:aws:iam::123456789012:role/{role}"


@contextlib.contextmanager
def on_the_head():
    """Within this, every call to AWS must be one that the head's role allows."""
    needed = set()
    with pytest.MonkeyPatch.context() as patch:
        for kind in (botocore.client.BaseClient, AioBaseClient):

            def watched(client, call, arguments, make=kind._make_api_call):
                needed.update(rights_for(client.meta.service_model.service_name, call, arguments))
                return make(client, call, arguments)

            patch.setattr(kind, "_make_api_call", watched)
        yield needed
    policy = IAMPolicy(head_policy())
    allowed = PermissionResult.PERMITTED
    assert {need for need in needed if policy.is_action_permitted(*need) != allowed} == set()


def test_the_file_passes_rays_schema_and_replaces_its_defaults():
    validate_config(config := cluster_file())
    for default in ("nightly", "ray-wheels", "0.0.0.0"):
        assert default not in json.dumps(config)
    workers = [node for name, node in config["available_node_types"].items() if name != "head"]
    assert {node["resources"]["CPU"] * config["max_workers"] for node in workers} == {64}


@pytest.mark.usefixtures("aws")
def test_the_provider_starts_a_head_which_starts_each_kind_of_worker():
    iam, trust = boto3.client("iam"), TEMPLATE["Role"]["Properties"]["AssumeRolePolicyDocument"]
    iam.create_role(RoleName="head", AssumeRolePolicyDocument=json.dumps(trust))
    iam.put_role_policy(RoleName="head", PolicyName="head", PolicyDocument=head_policy())
    iam.create_instance_profile(InstanceProfileName=PROFILE)
    iam.add_role_to_instance_profile(InstanceProfileName=PROFILE, RoleName="head")

    # What `ray up` does with the user's own rights.
    config = AWSNodeProvider.fillout_available_node_types_resources(cluster_file())
    config = AWSNodeProvider.bootstrap_config(config)
    kinds = {name: node["node_config"] for name, node in config["available_node_types"].items()}
    provider = AWSNodeProvider(config["provider"], config["cluster_name"])
    [head] = provider.create_node(kinds.pop("head"), {TAG_RAY_NODE_KIND: "head"}, 1).values()
    assert head.iam_instance_profile["Arn"].endswith(f"/{PROFILE}")

    with on_the_head() as needed:
        AWSNodeProvider.fillout_available_node_types_resources(config)
        provider = AWSNodeProvider(config["provider"], config["cluster_name"])
        for kind in kinds.values():
            [worker] = provider.create_node(kind, {TAG_RAY_NODE_KIND: "worker"}, 1).values()
            assert (worker.instance_type, worker.instance_lifecycle) == (
                kind["InstanceType"],
                "spot",
            )
            assert worker.security_groups == head.security_groups
        workers = provider.non_terminated_nodes({TAG_RAY_NODE_KIND: "worker"})
        assert len({provider.internal_ip(worker) for worker in workers}) == 4
        provider.set_node_tags(workers[0], {TAG_RAY_NODE_STATUS: "up-to-date"})
        provider.terminate_nodes(workers)
        assert provider.non_terminated_nodes({}) == [head.id]
    assert {"ssm:GetParameters", "ec2:TerminateInstances"} <= {action for action, _ in needed}


@pytest.mark.usefixtures("bucket")
def test_the_head_may_keep_a_mirror(undisturbed, tmp_path):
    with on_the_head() as needed:
        api.resume(shutil.copytree(undisturbed, tmp_path / "run"), mirror="s3://runs/x", workers=0)
    assert {action for action, _ in needed} == {"s3:GetObject", "s3:PutObject", "s3:ListBucket"}
