// Command match is the Lambda function that finds the records that queries mean.
package main

import (
	"github.com/aws/aws-lambda-go/lambda"

	"sluice/shared/stack"
)

func main() { lambda.Start(stack.InLambda().Match) }
