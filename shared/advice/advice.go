package advice

import (
	"sluice/shared/fault"
	"sluice/shared/ledger"
)

// ForFailingJob returns the steps for a job whose pass has failed.
func ForFailingJob(job string) []Step {
	return []Step{
		On("see what the job finds", "job", "check", job),
		On("try again once that is fixed", "run", job),
	}
}

// ForRefusedConnection returns the steps for a stored job whose login or host key is wrong, and none for another fault.
func ForRefusedConnection(job string, code fault.Code) []Step {
	show := On("print the job file, if you do not have it", "job", "show", job)
	switch code {
	case fault.LoginRefused:
		return []Step{show, New("store the right secrets", "job", "put", "JOB_FILE", "--name", job, "--secrets", "SECRETS_FILE")}
	case fault.WrongHostKey:
		const purpose = "accept the server's key once its owner has confirmed it"
		return []Step{show, New(purpose, "job", "put", "JOB_FILE", "--name", job, "--accept-host-key")}
	default:
		return nil
	}
}

// ForOverdueFile returns the steps for a dataset whose file has not come.
func ForOverdueFile(job, dataset string) []Step {
	return []Step{
		On("see which files are there, and why any is not taken", "job", "check", job),
		On("see the latest runs", "runs", dataset),
	}
}

// ForMissingTable returns the step for a dataset whose table has been deleted.
func ForMissingTable(dataset string) []Step {
	return []Step{New("fill the table of "+dataset+" again", "import", "FILE", "--dataset", dataset, "--action", "replace")}
}

// ForRejectedRows returns the step for a run that was imported without some of its rows.
func ForRejectedRows(run ledger.Summary) []Step {
	return []Step{On("see the rows and the reasons", "show", run.ID)}
}

// ForUnfinishedRun returns the steps for a run that has changes left to write.
func ForUnfinishedRun(run ledger.Summary) []Step {
	return []Step{
		On("finish the run", "resume", run.Dataset),
		On("give it up, keeping what it has written", "abandon", run.Dataset),
	}
}

// ForNewRefusal returns the steps for someone who has not yet seen the refused run.
func ForNewRefusal(run ledger.Summary) []Step {
	return append([]Step{On("see the cause and the rejected rows", "show", run.ID)}, Retries(run)...)
}

// ForHold returns the steps for a held run.
func ForHold(run ledger.Summary) []Step {
	return []Step{
		On("see all that it would change", "show", run.ID),
		On("import it, if it is right", "approve", run.ID),
		On("refuse it", "reject", run.ID),
	}
}

// ForChangedValues returns the steps for a run that has changed a watched column.
func ForChangedValues(run ledger.Summary) []Step {
	return []Step{
		On("see every change", "show", run.ID),
		On("undo the run, if they are wrong", "rollback", "--run", run.ID, run.Dataset),
	}
}

// ForOpenRefusal returns the steps for a refusal or a hold that nobody has dealt with.
func ForOpenRefusal(run ledger.Summary, datasetHasActiveRun bool) []Step {
	if run.Status == ledger.Held {
		return ForHold(run)[1:]
	}
	if datasetHasActiveRun { // abandon would give up that run
		return Retries(run)
	}
	return append(Retries(run), On("dismiss the dataset's refused files", "abandon", run.Dataset))
}

// Retries returns the ways to try a refused file again. Unless --force would help, it offers none
// for a file that a person gave, who corrects it and imports it again.
func Retries(run ledger.Summary) []Step {
	switch {
	case run.Action == ledger.ActionRollback || run.WasRejected():
		return nil
	case run.Status == ledger.Stalled:
		return []Step{On("import the file from a machine with no time limit", "run", run.Job)}
	case run.Code.Forcible():
		// A run's ID never starts with a dash: see ledger.Slug.
		return []Step{New("import the file anyway, if it is right", "retry", run.ID, "--force")}
	case run.Job != "":
		return []Step{On("import the kept copy if the job was at fault (a bad file must be sent again)", "retry", run.ID)}
	default:
		return nil
	}
}
