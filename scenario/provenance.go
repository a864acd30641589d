package scenario

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"github.com/planstep/planstep/reports"
)

// InputFiles returns the files that a resolved scenario came from, with those that an external scheduler's command
// names.
func (s *Scenario) InputFiles() []string {
	words, _ := s.Inputs.Command() // Config refuses a command that cannot be split
	paths := slices.Concat([]string{s.Inputs.File}, s.sources, words)
	for _, file := range s.workloadInputs() {
		paths = append(paths, file.Path)
	}
	return regularFiles(paths)
}

// Fingerprint returns a text that changes with the files that gave the settings.
func (s *Scenario) Fingerprint() (string, error) {
	inputs, err := s.settingsInputs()
	return fmt.Sprint(inputs), err
}

// WorkloadHashes returns the hashes of the traces and machine lists, which Text only names.
func (s *Scenario) WorkloadHashes() (hashes []string) {
	for _, file := range s.workloadInputs() {
		hashes = append(hashes, file.SHA256)
	}
	return hashes
}

// settingsInputs returns the files that gave the settings, with their hashes.
func (s *Scenario) settingsInputs() (inputs []reports.Input, err error) {
	for _, path := range regularFiles(append([]string{s.Inputs.File}, s.sources...)) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(data)
		inputs = append(inputs, reports.Input{Path: path, SHA256: hex.EncodeToString(sum[:])})
	}
	return inputs, nil
}

// workloadInputs returns the files that gave the jobs, the machines and the users' groups, with their hashes.
func (s *Scenario) workloadInputs() (inputs []reports.Input) {
	for _, report := range s.workload.reports {
		for _, file := range report.Inputs {
			inputs = append(inputs, reports.Input(file))
		}
	}
	return inputs
}

// regularFiles drops the paths that name nothing, or such a thing as a pipe.
func regularFiles(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular()
	})
}
