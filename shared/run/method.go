package run

import (
	"cmp"
	"context"
	"encoding/json"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/ledger"
	"sluice/shared/schema"
	"sluice/shared/store"
)

// checkTable holds an import to the one table that its dataset has.
func checkTable(dataset ledger.Dataset, table store.TableName, action job.Action) error {
	switch {
	case !dataset.HoldsRows():
		return nil
	case action == job.Catalog:
		return fault.Settingsf("the dataset %q holds rows, and `sluice describe` already shows its catalog; "+
			"give catalog_method another dataset_name", dataset.Name)
	case dataset.Table == table:
		return nil
	case dataset.Table.External:
		return fault.Settingsf("the dataset %q is kept in the table %s; set table.name to that, or use another dataset name",
			dataset.Name, dataset.Table.Name)
	default:
		return fault.Settingsf("the dataset %q is kept in a table of Sluice's; remove table.name, or use another dataset name", dataset.Name)
	}
}

// completeMethod returns the input's method with the key and action that it leaves to the dataset.
func completeMethod(p *prepared, in Input) (job.Method, error) {
	method := withListingDefaults(*in.Files.Method)
	keys, err := schema.ResolveKey(schema.KeyInput{
		Dataset:    in.Dataset,
		Declared:   method.IDKeys,
		Remembered: p.catalog,
		UserTable:  userTable(p),
		MayChange:  in.Force && method.IsSnapshot(),
	})
	if err != nil {
		return method, err
	}
	method.IDKeys = keys
	return withAction(method)
}

// checkExclusive keeps a replace from deleting what others have put in a user's table.
func checkExclusive(table store.TableName, rule *job.Rule, method *job.Method) error {
	if !table.External || rule.Table.Exclusive || !method.Replaces() {
		return nil
	}
	return fault.Settingsf("a replace deletes every item of %s that the file lacks; "+
		"set table.exclusive to true if nothing else writes there, or upsert instead", table.Name)
}

// userTable returns nil unless the records go to a table that the user made.
func userTable(p *prepared) *schema.UserTable {
	if !p.run.Table.External {
		return nil
	}
	scan := func(ctx context.Context, each func(store.Row) error) error { return p.scanTable(ctx, 0, each) }
	return &schema.UserTable{Info: p.table.Info(), Scan: scan}
}

// withAction gives a method without an action the default: upsert where there is a key, else replace.
func withAction(method job.Method) (job.Method, error) {
	if len(method.IDKeys) > 0 {
		method.Action = cmp.Or(method.Action, job.Upsert)
		return method, nil
	}
	method.Action = cmp.Or(method.Action, job.Replace)
	if method.IsSnapshot() && method.DeleteWhen.Column == "" {
		return method, nil
	}
	return method, fault.Settingsf("only a replace of the whole dataset works without a key, and the dataset has none; " +
		"name the key columns in id_keys, or with --key")
}

// withListingDefaults keeps a file named 2024-01-01 or 0042 from being taken for anything but a name.
func withListingDefaults(method job.Method) job.Method {
	if method.Format != job.Listing {
		return method
	}
	method.InferTypes = new(false)
	method.AllowMissingColumns = true
	method.Action = cmp.Or(method.Action, job.Replace)
	if len(method.IDKeys) == 0 {
		method.IDKeys = []string{"path"}
	}
	return method
}

func usesPGP(secrets job.Secrets) bool {
	return secrets.PGPPrivateKey != "" || secrets.PGPPassphrase != "" || secrets.PGPSigners != ""
}

// encodeRule returns the rule with no other method, for a retry. Which of the three places holds it does not matter.
func encodeRule(rule job.Rule, method job.Method) json.RawMessage {
	rule.Methods = job.Methods{Update: &method}
	encoded, _ := json.Marshal(rule) // every parsed rule can be encoded
	return encoded
}
