# The role of ray-cluster.yaml's head, as a CloudFormation template. See docs/cloud.md.
AWSTemplateFormatVersion: "2010-09-09"
Parameters:
  Bucket: {Type: String, Description: The S3 bucket that holds the mirrors.}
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
              - Sid: StartAndEndWorkers
                Effect: Allow
                Action:
                  - ec2:DescribeInstances
                  - ec2:DescribeInstanceTypes
                  - ec2:RunInstances
                  - ec2:CreateTags
                  - ec2:TerminateInstances
                Resource: "*"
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
