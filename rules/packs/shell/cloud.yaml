# Infrastructure tools and the clouds' command lines. A verb counts only in its
# own place: `gcloud compute instances delete list` deletes a machine named list.
version: 1

commands:
  # plan, validate, console and test run providers' and modules' code.
  - id: terraform-read
    program: [terraform, tofu]
    options: {style: words, with_value: [-var, -var-file, -state, -target, -out]}
    read_only: >-
      cmd.sub in ['', 'version', 'show', 'output', 'graph']
      || (cmd.sub == 'providers' && cmd.rest.sub in ['', 'schema'])
      || (cmd.sub == 'state' && cmd.rest.sub in ['list', 'show', 'pull'])
      || (cmd.sub == 'workspace' && cmd.rest.sub in ['list', 'show'])
      || (cmd.sub == 'fmt' && ((cmd.has('-check') && cmd.values('-check') == []) || cmd.value('-write') == 'false'))
    examples:
      read_only: [terraform -chdir=infra state list, tofu output -json, terraform fmt -check -recursive, terraform -version,
        terraform fmt -write=false -diff]
      persistent: [terraform plan, terraform fmt, terraform fmt -check=false, terraform state rm list,
        terraform providers lock, terraform workspace select show]

  # `preview` runs the project's program, and a bare `stack` may offer to create one.
  - id: pulumi-read
    program: pulumi
    options: {exact: true, with_value: [-C, --cwd, -s, --stack, --color]}
    read_only: >-
      cmd.only(['-C', '--cwd', '-s', '--stack', '--color', '-j', '--json', '-a', '--all', '--show-secrets', '--path',
        '--non-interactive', '-h', '--help'])
      && cmd.leading.only('-C', '--cwd', '-s', '--stack', '--color', '--non-interactive', '-h', '--help')
      && (cmd.sub in ['', 'version', 'whoami', 'about', 'logs', 'help']
        || (cmd.sub == 'config' && cmd.rest.sub == '')
        || (cmd.rest.leading.only('-s', '--stack') && cmd.sub + ' ' + cmd.rest.sub in ['stack ls', 'stack output',
          'stack history', 'stack export', 'config get', 'plugin ls']))
    examples:
      read_only: [pulumi stack output --json, pulumi -C infra config get region]
      persistent: [pulumi preview, pulumi stack rm ls, pulumi stack export --file state.json]

  # Some get- operations save to a file or issue credentials, so they count only for the services listed.
  - id: aws-read
    program: aws
    options:
      with_value: [--profile, --region, --output, --query, --endpoint-url, --color, --ca-bundle, --cli-read-timeout,
        --cli-connect-timeout, --cli-binary-format]
    read_only: >-
      cmd.leading.only(['--profile', '--region', '--output', '--query', '--endpoint-url', '--color', '--no-cli-pager',
        '--no-paginate', '--no-sign-request', '--debug', '--version'])
      && (cmd.sub in ['', 'help']
        || (cmd.rest.leading.only('--profile', '--region', '--output', '--query', '--endpoint-url', '--no-cli-pager')
          && (cmd.rest.sub == 'help'
            || (cmd.rest.sub.matches('^(list|describe|head|lookup)-') && cmd.rest.sub != 'describe-input-device-thumbnail')
            || cmd.sub + ' ' + cmd.rest.sub in ['s3 ls', 'logs tail', 'logs filter-log-events', 'configure list',
              'configure get', 'sts get-caller-identity', 'dynamodb query', 'dynamodb scan', 'dynamodb batch-get-item',
              'cloudformation validate-template', 'iam simulate-principal-policy', 'codebuild batch-get-builds']
            || (cmd.rest.sub.startsWith('get-')
              && cmd.sub in ['acm', 'apigateway', 'apigatewayv2', 'athena', 'ce', 'cloudformation', 'cloudfront',
                'cloudtrail', 'cloudwatch', 'codecommit', 'codepipeline', 'dynamodb', 'ec2', 'ecr', 'glue', 'guardduty',
                'iam', 'kms', 'lambda', 'logs', 'pricing', 'resourcegroupstaggingapi', 'route53', 's3api', 'secretsmanager',
                'service-quotas', 'ses', 'sesv2', 'sns', 'sqs', 'ssm', 'stepfunctions', 'wafv2']
              && !cmd.rest.sub.matches('^get-(object|object-torrent|export|sdk|.*token|login.*|parameters-for-import)$')
              && !(cmd.sub == 'cloudfront' && cmd.rest.sub.endsWith('-function'))))))
    examples:
      read_only: [aws --profile dev ec2 describe-instances, aws s3 ls s3://logs, aws sts get-caller-identity,
        'aws lambda get-function --function-name "$name"', aws --version]
      persistent: [aws s3 rm ls, aws s3api get-object --bucket b --key k out.bin, aws sts get-session-token,
        aws --profile list-x ec2 terminate-instances, aws glacier get-job-output out, aws eks update-kubeconfig]

  # A product, any of its groups, then the verb.
  - id: gcloud-read
    program: gcloud
    options:
      with_value: [--project, --account, --configuration, --billing-project, --impersonate-service-account, --format,
        --filter, --verbosity, --region, --zone, --location, --flags-file]
    read_only: >-
      cmd.operands.join(' ').matches('^((version|info)?$|(help|topic)( |$)|((alpha|beta) )?'
        + '(app|artifacts|asset|auth|billing|builds|components|composer|compute|config|container|dataflow|dataproc|dns'
        + '|firestore|functions|iam|kms|logging|monitoring|organizations|projects|pubsub|redis|resource-manager|run'
        + '|scheduler|secrets|services|spanner|sql|storage|tasks|workflows) '
        + '((accounts|addresses|backend-services|backups|buckets|clusters|configurations|databases|disks|docker'
        + '|environments|executions|firewall-rules|folders|forwarding-rules|health-checks|images|instance-groups'
        + '|instance-templates|instances|jobs|keyrings|keys|logs|machine-types|managed|managed-zones|networks|node-pools'
        + '|objects|operations|policies|project-info|projects|queues|record-sets|regions|repositories|revisions|roles'
        + '|routers|routes|service-accounts|services|sinks|snapshots|ssl-certificates|subnets|subscriptions|tags|topics'
        + '|triggers|users|versions|zones) )*'
        + '(list|describe|get|get-value|get-iam-policy|get-serial-port-output|list-tags|read|log|ls|cat|du)( |$))')
    examples:
      read_only: [gcloud --project shop compute instances list, gcloud run services describe api --region eu,
        gcloud config get-value project, gcloud --version]
      persistent: [gcloud compute instances delete list, gcloud container clusters get-credentials main,
        gcloud workflows run list, gcloud config set project list]

  - id: gsutil-read
    program: gsutil
    options: {before_sub: [-o, -h, -u, -i]}
    read_only: >-
      cmd.leading.only('-m', '-q', '-u', '-i', '--version', '--help')
      && (cmd.sub in ['', 'ls', 'cat', 'du', 'stat', 'hash', 'version', 'help']
        || (cmd.sub in ['acl', 'cors', 'iam', 'label', 'lifecycle', 'versioning'] && cmd.rest.sub == 'get'))
    examples:
      read_only: [gsutil -m ls -l gs://logs, gsutil iam get gs://logs]
      persistent: [gsutil rm ls, gsutil cp gs://logs/a .]

  # A product, any of its groups, then the verb.
  - id: az-read
    program: az
    options: {with_value: [-n, --name, -g, --resource-group, --subscription, -o, --output, --query]}
    read_only: >-
      cmd.operands.join(' ').matches('^((version)?$|'
        + '(account|acr|ad|aks|appservice|boards|cloud|container|containerapp|cosmosdb|deployment|devops|disk|extension'
        + '|functionapp|group|identity|keyvault|monitor|mysql|network|pipelines|policy|postgres|provider|redis|repos'
        + '|resource|role|sql|storage|vm|vmss|webapp) '
        + '((account|activity-log|app|appsettings|assignment|blob|certificate|config|container|database|db|definition'
        + '|deployment|dns|env|flexible-server|group|image|key|keys|lb|metrics|nic|nodepool|nsg|plan|pr|project'
        + '|public-ip|repository|revision|rule|runs|secret|server|signed-in-user|slot|sp|sub|subnet|user|vnet|work-item'
        + '|zone) )*'
        + '(list|show|exists|show-tags|list-(locations|sizes|skus|ip-addresses)|get-(versions|upgrades|instance-view))( |$))')
      && !cmd.has('-f', '--file')
    examples:
      read_only: [az vm list -o table, az network vnet subnet show -g shop -n web, az --version]
      persistent: [az group delete -n list, az aks get-credentials -n main, az acr build list]

  # The rules below match from the first argument on, so no option's value is taken for a verb.
  - id: doctl-read
    program: doctl
    read_only: >-
      cmd.args.join(' ').matches('^(version$|(account|apps|auth|balance|compute|databases|k8s|kubernetes|projects|registry|vpcs) '
        + '((cluster|domain|droplet|firewall|image|load-balancer|node-pool|records|region|repository|size|snapshot'
        + '|ssh-key|volume) )*(list|ls|get|logs)( |$))')
    examples:
      read_only: [doctl compute droplet list --format Name, doctl account get]
      persistent: [doctl compute droplet delete list, doctl kubernetes cluster kubeconfig save main]

  - id: flyctl-read
    program: [flyctl, fly]
    read_only: >-
      cmd.args.join(' ').matches('^((version|--version|--help)$|(status|logs|releases|auth whoami|(config|scale) show'
        + '|machines? status|(apps|certs|checks|ips|machines?|orgs|secrets|volumes) (list|ls))( |$))')
    examples:
      read_only: [fly status -a shop, flyctl secrets list]
      persistent: [fly deploy, fly apps destroy list, fly version upgrade]

  # With no subcommand, vercel deploys.
  - id: vercel-read
    program: vercel
    read_only: >-
      cmd.args.join(' ').matches('^((--version|--help)$|(ls|list|inspect|logs|whoami'
        + '|(alias|certs|dns|domains|env|projects?|teams) (ls|list))( |$))')
      && !cmd.has('-y', '--yes')
    examples:
      read_only: [vercel ls, vercel env ls production]
      persistent: [vercel, vercel --prod, vercel env pull, vercel rm ls]

  # `heroku config set` is `config:set`, so a bare topic may be followed by options only.
  - id: heroku-read
    program: heroku
    read_only: >-
      cmd.args.join(' ').matches('^((addons|apps|config|domains|logs|pg|ps|releases|status|version|whoami|--version)'
        + '( (-[anr]|--app|--num|--remote) [^ ]+| -[ts]| --(tail|json|shell|all|app=[^ ]+))*$'
        + '|((addons|apps|pg|releases):info|auth:whoami|config:get)( |$))')
    examples:
      read_only: [heroku logs --tail -a shop, "heroku config:get PORT"]
      persistent: ["heroku config:set A=1", heroku config set A=1, heroku ps -a shop restart, heroku run ls]
