AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Sluice keeps DynamoDB tables in step with files on SFTP servers and in S3 buckets.

Parameters:
  AlertEmail:
    Description: The address that gets the alerts. It must confirm its subscription.
    Type: String
    Default: ""
  SourceBuckets:
    Description: Names of other buckets that jobs take files from. To trigger imports, a bucket must send its events to EventBridge.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^[a-z0-9][a-z0-9.-]+$
  SourcePrefix:
    Description: In SourceBuckets, only keys that start with this trigger imports. Set it for a busy bucket, since each event is a function call.
    Type: String
    Default: ""
  SourceBucketAccess:
    Description: Result actions (delete, move) in SourceBuckets need read-write.
    Type: String
    Default: read-write
    AllowedValues: [read-write, read-only]
  TableArns:
    Description: ARNs of your own tables that rules may name in table.name.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:dynamodb:.+:table/.+$
  RoleArns:
    Description: ARNs of the roles that jobs may name in role_arn.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:iam::.+:role/.+$
  KeyArns:
    Description: ARNs of your own KMS keys that encrypt source buckets, secrets or tables.
    Type: CommaDelimitedList
    Default: ""
    AllowedPattern: ^$|^arn:[a-z-]+:kms:.+:key/.+$
  SubnetIds:
    Description: Private subnets for the poll and upload functions, with a NAT gateway, for a fixed outbound address.
    Type: CommaDelimitedList
    Default: ""
  SecurityGroupIds:
    Description: Security groups that go with SubnetIds.
    Type: CommaDelimitedList
    Default: ""
  MemorySize:
    Description: Megabytes for the poll, upload and apply functions. Their share of CPU grows with it.
    Type: Number
    Default: 3008
    MinValue: 512
    MaxValue: 10240
  MatchMemorySize:
    Description: Megabytes for the match function. Its share of CPU grows with it.
    Type: Number
    Default: 512
    MinValue: 512
    MaxValue: 10240
  Timeout:
    Description: Seconds for one call. A file must be fetched and compared within one; writing may take any number.
    Type: Number
    Default: 900
    MinValue: 120
    MaxValue: 900
  PlanDays:
    Description: How long an ended run's plan is kept, for show and rollback.
    Type: Number
    Default: 90
    MinValue: 1
  FileDays:
    Description: How long the copies of files and their rejected rows are kept.
    Type: Number
    Default: 400
    MinValue: 1
  LogDays:
    Description: How long logs are kept.
    Type: Number
    Default: 90
    AllowedValues: [7, 14, 30, 60, 90, 180, 365, 400, 731, 1827, 3653]
  KeptWorkBucket:
    Description: The work bucket that a deleted stack of this name left. The stack then uses it and that stack's ledger.
    Type: String
    Default: ""
  KeptInboxBucket:
    Description: The inbox bucket that a deleted stack of this name left.
    Type: String
    Default: ""

Conditions:
  HasAlertEmail: !Not [!Equals [!Ref AlertEmail, ""]]
  HasSourceBuckets: !Not [!Equals [!Join ["", !Ref SourceBuckets], ""]]
  WritesSourceBuckets: !And [!Condition HasSourceBuckets, !Equals [!Ref SourceBucketAccess, read-write]]
  HasTables: !Not [!Equals [!Join ["", !Ref TableArns], ""]]
  HasRoles: !Not [!Equals [!Join ["", !Ref RoleArns], ""]]
  HasKeys: !Not [!Equals [!Join ["", !Ref KeyArns], ""]]
  HasSubnets: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  HasSourcePrefix: !Not [!Equals [!Ref SourcePrefix, ""]]
  # Some new accounts allow no function more.
  MakesStore: !Equals [!Ref KeptWorkBucket, ""]
  MakesInbox: !Equals [!Ref KeptInboxBucket, ""]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [arm64]
    Timeout: !Ref Timeout
    Environment:
      Variables:
        SLUICE_STACK: !Ref AWS::StackName
        SLUICE_WORK_BUCKET: !GetAtt WorkBucketName.Value
        SLUICE_ALERT_TOPIC: !Ref AlertTopic
        # By name, here and in the policies: the state machine depends on the apply function.
        SLUICE_STATE_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-apply

Resources:
  # Data. It outlives the stack, unless the stack's creation fails.

  Ledger:
    Type: AWS::DynamoDB::Table
    Condition: MakesStore
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}.control
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  WorkBucket:
    Type: AWS::S3::Bucket
    Condition: MakesStore
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption: {ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        # An unfinished run's plan has no tag. Nothing in catalogs/ and content/ expires, and a run empties what it replaces in indexes/.
        Rules:
          - {Id: plans, Status: Enabled, Prefix: plans/, TagFilters: [{Key: retired, Value: "true"}], ExpirationInDays: !Ref PlanDays}
          - {Id: files, Status: Enabled, Prefix: files/, ExpirationInDays: !Ref FileDays}
          # S3 refuses a rule whose objects expire before their transition, so this is a rule with a filter of its own, and
          # expiry wins. GLACIER_IR reads at once, and bills each object for at least 128 KB and 90 days.
          - Id: old-files
            Status: Enabled
            Prefix: files/
            ObjectSizeGreaterThan: "131072"
            Transitions: [{StorageClass: GLACIER_IR, TransitionInDays: 7}]
          - {Id: uploads, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}}

  WorkBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: MakesStore
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref WorkBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt WorkBucket.Arn, !Sub "${WorkBucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  InboxBucket:
    Type: AWS::S3::Bucket
    Condition: MakesInbox
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption: {ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      NotificationConfiguration: {EventBridgeConfiguration: {EventBridgeEnabled: true}}
      LifecycleConfiguration:
        Rules: [{Id: uploads, Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}}]

  InboxBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Condition: MakesInbox
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref InboxBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt InboxBucket.Arn, !Sub "${InboxBucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # Names. The functions, the command line and the rest of this template find the resources here.

  WorkBucketName:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /${AWS::StackName}/work-bucket
      Type: String
      Value: !If [MakesStore, !Ref WorkBucket, !Ref KeptWorkBucket]

  InboxBucketName:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /${AWS::StackName}/inbox-bucket
      Type: String
      Value: !If [MakesInbox, !Ref InboxBucket, !Ref KeptInboxBucket]

  StateMachineArn:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /${AWS::StackName}/state-machine
      Type: String
      Value: !Ref StateMachine

  AlertTopicArn:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /${AWS::StackName}/alert-topic
      Type: String
      Value: !Ref AlertTopic

  # Functions. None reserves concurrency, which a new account cannot: the ledger's leases keep writers apart.

  ScheduleFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-schedule
      CodeUri: functions/schedule
      Role: !GetAtt ScheduleRole.Arn
      LoggingConfig: {LogGroup: !Ref ScheduleLogs}
      MemorySize: 256
      Timeout: 55
      EventInvokeConfig:
        DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}
      Events:
        EachMinute:
          Type: Schedule
          Properties:
            Schedule: cron(* * * * ? *)

  PollFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-poll
      CodeUri: functions/poll
      Role: !GetAtt PollRole.Arn
      LoggingConfig: {LogGroup: !Ref PollLogs}
      MemorySize: !Ref MemorySize
      EphemeralStorage: {Size: 10240}
      VpcConfig: !If [HasSubnets, {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}, !Ref AWS::NoValue]
      EventInvokeConfig:
        # The schedule retries too.
        MaximumRetryAttempts: 1
        DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}

  UploadFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-upload
      CodeUri: functions/upload
      Role: !GetAtt UploadRole.Arn
      LoggingConfig: {LogGroup: !Ref UploadLogs}
      MemorySize: !Ref MemorySize
      EphemeralStorage: {Size: 10240}
      VpcConfig: !If [HasSubnets, {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}, !Ref AWS::NoValue]
      EventInvokeConfig:
        DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}
      Events:
        Inbox:
          Type: EventBridgeRule
          Properties:
            Pattern: {source: [aws.s3], detail-type: [Object Created], detail: {bucket: {name: [!GetAtt InboxBucketName.Value]}}}
            DeadLetterConfig: {Arn: !GetAtt FailureQueue.Arn}
        Sources:
          Type: EventBridgeRule
          Properties:
            State: !If [HasSourceBuckets, ENABLED, DISABLED]
            Pattern:
              source: [aws.s3]
              detail-type: [Object Created]
              detail:
                bucket: {name: !If [HasSourceBuckets, !Ref SourceBuckets, ["-"]]}
                object: !If [HasSourcePrefix, {key: [{prefix: !Ref SourcePrefix}]}, !Ref AWS::NoValue]
            DeadLetterConfig: {Arn: !GetAtt FailureQueue.Arn}

  ApplyFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-apply
      CodeUri: functions/apply
      Role: !GetAtt ApplyRole.Arn
      LoggingConfig: {LogGroup: !Ref ApplyLogs}
      MemorySize: !Ref MemorySize
      EphemeralStorage: {Size: 4096} # for the index that ends a run

  MatchFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-match
      CodeUri: functions/match
      Role: !GetAtt MatchRole.Arn
      LoggingConfig: {LogGroup: !Ref MatchLogs}
      MemorySize: !Ref MatchMemorySize
      EphemeralStorage: {Size: 4096}
      Timeout: 60
      FunctionUrlConfig: {AuthType: AWS_IAM}

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-apply
      DefinitionUri: infra/apply.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        ApplyFunction: !GetAtt ApplyFunction.Arn
      Role: !GetAtt StateMachineRole.Arn

  ScheduleLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/aws/lambda/${AWS::StackName}-schedule", RetentionInDays: !Ref LogDays}

  PollLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/aws/lambda/${AWS::StackName}-poll", RetentionInDays: !Ref LogDays}

  UploadLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/aws/lambda/${AWS::StackName}-upload", RetentionInDays: !Ref LogDays}

  ApplyLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/aws/lambda/${AWS::StackName}-apply", RetentionInDays: !Ref LogDays}

  MatchLogs:
    Type: AWS::Logs::LogGroup
    Properties: {LogGroupName: !Sub "/aws/lambda/${AWS::StackName}-match", RetentionInDays: !Ref LogDays}

  # Trouble.

  AlertTopic:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: Sluice

  AlertSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlertEmail
    Properties: {TopicArn: !Ref AlertTopic, Protocol: email, Endpoint: !Ref AlertEmail}

  FailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  FailureQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref FailureQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt FailureQueue.Arn
            Condition: {ArnLike: {"aws:SourceArn": !Sub "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/*"}}

  FailureAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub >-
        A function of Sluice ${AWS::StackName} failed even after its retries.
        To see the event and the cause: aws sqs receive-message --region ${AWS::Region} --queue-url ${FailureQueue} ;
        to see the jobs: sluice --stack ${AWS::StackName} --region ${AWS::Region} job list ;
        to arm this alarm again: aws sqs purge-queue --region ${AWS::Region} --queue-url ${FailureQueue}
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: ignore
      AlarmActions: [!Ref AlertTopic]

  # Permissions. Each role has the policies for what its function does, and its own log group.

  LedgerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Find the stack, keep the ledger and send alerts.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParameters
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${WorkBucketName}
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/state-machine
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/alert-topic
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
            Resource: !If [MakesStore, !GetAtt Ledger.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}.control"]
          - Effect: Allow
            Action: states:DescribeExecution
            Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}-apply:*
          - Effect: Allow
            Action: ssm:GetParameter # a job, whose owner an alert names
            Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/jobs/*
          - Effect: Allow
            Action: sns:Publish
            Resource: !Ref AlertTopic

  ApplyPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Write a stored plan to its table, and tell of the run.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:DescribeTable, dynamodb:BatchWriteItem, dynamodb:Scan, dynamodb:BatchGetItem] # it reads for the index
            Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}.data.*
          - !If
            - HasTables
            - Effect: Allow
              Action:
                - dynamodb:DescribeTable
                - dynamodb:BatchWriteItem
                - dynamodb:Scan
                - dynamodb:BatchGetItem
                - dynamodb:GetItem
                - dynamodb:PutItem
                - dynamodb:UpdateItem
                - dynamodb:DeleteItem
              Resource: !Ref TableArns
            - !Ref AWS::NoValue
          - Effect: Allow
            Action: s3:ListBucket # without it a missing object looks forbidden
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObjectTagging]
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/plans/*
          - Effect: Allow
            Action: s3:GetObject
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/catalogs/*
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/indexes/*
          - Effect: Allow
            Action: states:StartExecution
            Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-apply
          - Effect: Allow
            Action: events:PutEvents
            Resource: !Sub arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/default
            Condition: {"ForAllValues:StringEquals": {"events:source": sluice}}
          - !If
            - HasKeys
            - Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKey]
              Resource: !Ref KeyArns
            - !Ref AWS::NoValue

  PlanPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read a job and its files, make its tables and compare.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/jobs/*
          - Effect: Allow
            Action:
              - dynamodb:CreateTable
              - dynamodb:UpdateTable
              - dynamodb:DescribeContinuousBackups
              - dynamodb:UpdateContinuousBackups
            Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}.data.*
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/*
          - Effect: Allow
            Action: [s3:ListBucket, s3:GetObject, s3:PutObject, s3:DeleteObject]
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${InboxBucketName.Value}
              - !Sub arn:${AWS::Partition}:s3:::${InboxBucketName.Value}/*
          # Join and Split turn a list of names into ARNs. A delimiter must be a literal, hence any partition.
          - !If
            - HasSourceBuckets
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Split [",", !Sub ["arn:*:s3:::${Names}", {Names: !Join [",arn:*:s3:::", !Ref SourceBuckets]}]]
            - !Ref AWS::NoValue
          - !If
            - HasSourceBuckets
            - Effect: Allow
              Action: !If [WritesSourceBuckets, [s3:GetObject, s3:PutObject, s3:DeleteObject], [s3:GetObject]]
              Resource: !Split [",", !Sub ["arn:*:s3:::${Names}/*", {Names: !Join ["/*,arn:*:s3:::", !Ref SourceBuckets]}]]
            - !Ref AWS::NoValue
          - !If
            - HasRoles
            - Effect: Allow
              Action: sts:AssumeRole
              Resource: !Ref RoleArns
            - !Ref AWS::NoValue
          # The managed policy for this would also let a last log line bring back a deleted log group.
          - !If
            - HasSubnets
            - Effect: Allow
              Action:
                - ec2:CreateNetworkInterface
                - ec2:DescribeNetworkInterfaces
                - ec2:DescribeSubnets
                - ec2:DeleteNetworkInterface
                - ec2:AssignPrivateIpAddresses
                - ec2:UnassignPrivateIpAddresses
              Resource: "*"
            - !Ref AWS::NoValue

  MatchPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read the datasets and their indexes.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query]
            Resource: !If [MakesStore, !GetAtt Ledger.Arn, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}.control"]
            Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [datasets, tables, indexes]}}
          - Effect: Allow
            Action: [dynamodb:DescribeTable, dynamodb:BatchGetItem]
            Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}.data.*
          - !If
            - HasTables
            - Effect: Allow
              Action: [dynamodb:DescribeTable, dynamodb:BatchGetItem]
              Resource: !Ref TableArns
            - !Ref AWS::NoValue
          - Effect: Allow
            Action: s3:ListBucket # without it a missing object looks forbidden
            Resource: !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}
          - Effect: Allow
            Action: s3:GetObject
            Resource:
              - !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/catalogs/*
              - !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/indexes/*
              - !Sub arn:${AWS::Partition}:s3:::${WorkBucketName.Value}/plans/* # for the rows that a run is writing
          - !If
            - HasKeys
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !Ref KeyArns
              Condition: {StringLike: {"kms:ViaService": "dynamodb.*"}}
            - !Ref AWS::NoValue

  ListJobsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: List the jobs.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ssm:GetParametersByPath
            Resource:
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/jobs
              - !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/${AWS::StackName}/jobs/*

  ScheduleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LedgerPolicy, !Ref ListJobsPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt ScheduleLogs.Arn}
              - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt FailureQueue.Arn}
              - {Effect: Allow, Action: "lambda:InvokeFunction", Resource: !GetAtt PollFunction.Arn}

  PollRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LedgerPolicy, !Ref PlanPolicy, !Ref ApplyPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt PollLogs.Arn}
              - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt FailureQueue.Arn}

  UploadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LedgerPolicy, !Ref ListJobsPolicy, !Ref PlanPolicy, !Ref ApplyPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt UploadLogs.Arn}
              - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt FailureQueue.Arn}

  ApplyRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref LedgerPolicy, !Ref ApplyPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt ApplyLogs.Arn}

  MatchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns: [!Ref MatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt MatchLogs.Arn}

  StateMachineRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: states.amazonaws.com}, Action: "sts:AssumeRole"}]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement: [{Effect: Allow, Action: "lambda:InvokeFunction", Resource: !GetAtt ApplyFunction.Arn}]

Outputs:
  InboxBucket:
    Description: Files put here trigger the jobs that watch their place.
    Value: !GetAtt InboxBucketName.Value
  WorkBucket:
    Description: Plans, kept files, catalogs and the indexes for matching.
    Value: !GetAtt WorkBucketName.Value
  MatchUrl:
    Description: Takes signed POST requests from callers with infra/match-caller-policy.json.
    Value: !GetAtt MatchFunctionUrl.FunctionUrl
  AlertTopic:
    Value: !Ref AlertTopic
  FailureQueue:
    Value: !Ref FailureQueue
  PollRole:
    Description: A role or bucket in another account must trust this role and UploadRole.
    Value: !GetAtt PollRole.Arn
  UploadRole:
    Value: !GetAtt UploadRole.Arn
