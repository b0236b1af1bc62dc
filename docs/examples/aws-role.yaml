# The role of ray-cluster.yaml's head, as a CloudFormation template. See docs/cloud.md.
AWSTemplateFormatVersion: "2010-09-09"
Parameters:
  Bucket: {Type: String, Description: The S3 bucket that holds the mirrors.}
  Cluster: {Type: String, Default: simctl, Description: The cluster_name of ray-cluster.yaml.}
Resources:
  Profile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      InstanceProfileName: simctl-head
      Roles: [{Ref: Role}]
  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}
      Policies:
        - PolicyName: simctl-head
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: SeeMachines
                Effect: Allow
                Action: [ec2:DescribeInstances, ec2:DescribeInstanceTypes]
                Resource: "*"
              # Ray tags each machine with the `cluster_name` of ray-cluster.yaml.
              - Sid: StartItsOwnWorkers
                Effect: Allow
                Action: ec2:RunInstances
                Resource: arn:aws:ec2:*:*:instance/*
                Condition:
                  StringEquals: {aws:RequestTag/ray-cluster-name: {Ref: Cluster}}
              - Sid: UseWhatAWorkerNeeds
                Effect: Allow
                Action: ec2:RunInstances
                NotResource: arn:aws:ec2:*:*:instance/*
              # A head that could tag any machine could make it its own, and then end it.
              - Sid: TagThemAsTheyStart
                Effect: Allow
                Action: ec2:CreateTags
                Resource: arn:aws:ec2:*:*:instance/*
                Condition:
                  StringEquals: {ec2:CreateAction: RunInstances}
              - Sid: TagAndEndOnlyItsOwn
                Effect: Allow
                Action: [ec2:CreateTags, ec2:TerminateInstances]
                Resource: arn:aws:ec2:*:*:instance/*
                Condition:
                  StringEquals: {aws:ResourceTag/ray-cluster-name: {Ref: Cluster}}
              - Sid: LookUpTheirImage
                Effect: Allow
                Action: ssm:GetParameters
                Resource: arn:aws:ssm:*:*:parameter/aws/service/*
              - Sid: AnAccountsFirstSpotMachine
                Effect: Allow
                Action: iam:CreateServiceLinkedRole
                Resource: arn:aws:iam::*:role/aws-service-role/spot.amazonaws.com/*
              - Sid: TellMissingFilesFromForbiddenOnes
                Effect: Allow
                Action: s3:ListBucket
                Resource: {"Fn::Sub": "arn:aws:s3:::${Bucket}"}
              - Sid: KeepMirrors
                Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
                Resource: {"Fn::Sub": "arn:aws:s3:::${Bucket}/*"}
