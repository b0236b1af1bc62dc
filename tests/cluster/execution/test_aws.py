"""ray-cluster.yaml through Ray's own AWS provider, against moto's server on loopback."""

import contextlib
import json
import shutil
from fnmatch import fnmatchcase

import boto3
import botocore.client
import numpy as np
import pytest
import yaml
from aiobotocore.client import AioBaseClient
from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.autoscaler.tags import TAG_RAY_NODE_KIND, TAG_RAY_NODE_STATUS

from cluster import api
from tests.support.helpers import ROOT

ROLE = yaml.safe_load((ROOT / "docs/examples/aws-role.yaml").read_text())
TEMPLATE, EC2 = ROLE["Resources"], "arn:aws:ec2:us-west-2:123456789012"
PROFILE = TEMPLATE["Profile"]["Properties"]["InstanceProfileName"]
# IAM's actions for S3's calls, where their names differ.
S3_ACTIONS = {"HeadObject": "GetObject", "ListObjectsV2": "ListBucket", "HeadBucket": "ListBucket"}


def cluster_file():
    return prepare_config(yaml.safe_load((ROOT / "ray-cluster.yaml").read_text()))


def head_policy():
    """With the template's parameters filled in."""
    [policy] = TEMPLATE["Role"]["Properties"]["Policies"]
    cluster = ROLE["Parameters"]["Cluster"]["Default"]

    def filled(part):
        if "Fn::Sub" in part:
            return part["Fn::Sub"].replace("${Bucket}", "runs")
        return cluster if part == {"Ref": "Cluster"} else part

    return json.loads(json.dumps(policy["PolicyDocument"]), object_hook=filled)


def is_allowed(action, resource, context=()):
    """IAM's rule, for the parts of its language that the policy uses. moto knows no conditions."""

    def matches(text, patterns):
        return any(fnmatchcase(text, p) for p in np.atleast_1d(patterns))

    def allows(statement):
        conditions = dict(statement.get("Condition", {}))
        wanted = conditions.pop("StringEquals", {}).items()
        assert (statement["Effect"], conditions) == ("Allow", {})
        return (
            matches(action, statement["Action"])
            and matches(resource, statement.get("Resource", "*"))
            and not matches(resource, statement.get("NotResource", []))
            and wanted <= dict(context).items()
        )

    return any(map(allows, head_policy()["Statement"]))


def tag_keys(kind, tags):
    return tuple((f"aws:{kind}Tag/{tag['Key']}", tag["Value"]) for tag in tags)


def rights_for(service, call, arguments):
    """Each action, resource and context that a call needs, with those that EC2 uses for it."""
    if service == "s3":
        key = f"/{arguments['Key']}" if "Key" in arguments else ""
        yield f"s3:{S3_ACTIONS.get(call, call)}", f"arn:aws:s3:::{arguments['Bucket']}{key}"
    elif call in ("TerminateInstances", "CreateTags"):
        for name in arguments.get("InstanceIds") or arguments["Resources"]:
            tags = boto3.resource("ec2", "us-west-2").Instance(name).tags or ()
            yield f"ec2:{call}", f"{EC2}:instance/{name}", tag_keys("Resource", tags)
    elif call == "RunInstances":
        [tagged] = arguments["TagSpecifications"]
        assert tagged["ResourceType"] == "instance"
        yield "ec2:RunInstances", f"{EC2}:instance/*", tag_keys("Request", tagged["Tags"])
        yield "ec2:CreateTags", f"{EC2}:instance/*", (("ec2:CreateAction", call),)
        for kind in (
            "image",
            "subnet",
            "security-group",
            "network-interface",
            "volume",
            "key-pair",
        ):
            yield "ec2:RunInstances", f"{EC2}:{kind}/*"
        if (image := arguments["ImageId"]).startswith("resolve:ssm:"):
            yield "ssm:GetParameters", f"arn:aws:ssm:us-west-2::parameter{image.split(':')[2]}"
        if "IamInstanceProfile" in arguments:
            yield "iam:PassRole", "*"
        if "InstanceMarketOptions" in arguments:
            role = "aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot"
            yield "iam:CreateServiceLinkedRole", f"arn:aws:iam::123456789012:role/{role}"
    else:
        yield f"{service}:{call}", "*"


@contextlib.contextmanager
def on_the_head(refused=()):
    """Within this, the head's role must allow every call to AWS but those actions."""
    needed = set()
    with pytest.MonkeyPatch.context() as patch:
        for kind in (botocore.client.BaseClient, AioBaseClient):

            def watched(client, call, arguments, make=kind._make_api_call):
                service = client.meta.service_model.service_name
                needed.update(list(rights_for(service, call, arguments)))
                return make(client, call, arguments)

            patch.setattr(kind, "_make_api_call", watched)
        yield needed
    assert {need[0] for need in needed if not is_allowed(*need)} == set(refused)


def test_the_file_passes_rays_schema_and_replaces_its_defaults():
    validate_config(config := cluster_file())
    for default in ("nightly", "ray-wheels", "0.0.0.0"):
        assert default not in json.dumps(config)
    workers = [node for name, node in config["available_node_types"].items() if name != "head"]
    assert {node["resources"]["CPU"] * config["max_workers"] for node in workers} == {64}


@pytest.mark.slow
@pytest.mark.usefixtures("aws")
def test_the_provider_starts_a_head_which_starts_each_kind_of_worker():
    iam, trust = boto3.client("iam"), TEMPLATE["Role"]["Properties"]["AssumeRolePolicyDocument"]
    iam.create_role(RoleName="head", AssumeRolePolicyDocument=json.dumps(trust))
    iam.put_role_policy(
        RoleName="head", PolicyName="head", PolicyDocument=json.dumps(head_policy())
    )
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
    assert {"ssm:GetParameters", "ec2:TerminateInstances"} <= {need[0] for need in needed}


@pytest.mark.slow
@pytest.mark.usefixtures("aws")
@pytest.mark.parametrize("cluster_name", [None, "another"])
def test_the_head_can_neither_end_nor_adopt_another_machine(cluster_name):
    ec2 = boto3.client("ec2", "us-west-2")
    image = ec2.describe_images()["Images"][0]["ImageId"]
    [machine] = ec2.run_instances(ImageId=image, MinCount=1, MaxCount=1)["Instances"]
    names = [machine["InstanceId"]]
    if cluster_name:
        ec2.create_tags(Resources=names, Tags=[{"Key": "ray-cluster-name", "Value": cluster_name}])
    with on_the_head(refused=["ec2:TerminateInstances", "ec2:CreateTags"]):
        ec2.terminate_instances(InstanceIds=names)
        ec2.create_tags(Resources=names, Tags=[{"Key": "ray-cluster-name", "Value": "simctl"}])


@pytest.mark.slow
@pytest.mark.usefixtures("bucket")
def test_the_head_may_keep_a_mirror(undisturbed, tmp_path):
    with on_the_head() as needed:
        api.resume(shutil.copytree(undisturbed, tmp_path / "run"), mirror="s3://runs/x", workers=0)
    assert {need[0] for need in needed} == {"s3:GetObject", "s3:PutObject", "s3:ListBucket"}
