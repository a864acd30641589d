package spool

import (
	"encoding/binary"
	"slices"

	"github.com/planstep/planstep/cluster"
	"github.com/planstep/planstep/workload"
)

// slabSize is how many plain jobs are allocated at once. One live job keeps its whole slab, so slabs are small.
const slabSize = 16

// Jobs keeps jobs in order of submit time. The zero value is ready; call Sort after the last Add, and Close when done.
//
// The first job of one plain stage lends its container size to a short form of record, which the rows of batch logs
// take. Any other job is kept by [Append], whatever fields it has.
type Jobs struct {
	Sorter
	plainSize cluster.Size
	sizes     []cluster.Size // the first few distinct ones, which the jobs share when they are read
	record    []byte
}

// Add copies a job. Jobs of one submit time are ordered by tie, and then as they were added.
func (s *Jobs) Add(job *workload.Job, tie int64) error {
	plain := isPlain(job)
	if plain && s.plainSize == nil {
		s.plainSize = slices.Clone(job.Stages[0].Size)
	}
	if plain && slices.Equal(job.Stages[0].Size, s.plainSize) {
		s.record = appendPlain(append(s.record[:0], 1), job)
	} else {
		s.record = Append(append(s.record[:0], 0), job)
		s.noteSizes(job)
	}
	return s.Sorter.Add(int64(job.Submit), tie, s.record)
}

func (s *Jobs) noteSizes(job *workload.Job) {
	const most = 8
	for i := 0; i < len(job.Stages) && len(s.sizes) < most; i++ {
		if size := job.Stages[i].Size; len(size) > 0 && s.find(size) < 0 {
			s.sizes = append(s.sizes, slices.Clone(size))
		}
	}
}

// shareSizes gives equal sizes one slice, by which the engine knows them again.
func (s *Jobs) shareSizes(job *workload.Job) {
	for i := range job.Stages {
		if known := s.find(job.Stages[i].Size); known >= 0 {
			job.Stages[i].Size = s.sizes[known]
		}
	}
}

func (s *Jobs) find(size cluster.Size) int {
	return slices.IndexFunc(s.sizes, func(known cluster.Size) bool { return slices.Equal(known, size) })
}

// isPlain reports whether the job sets no more than appendPlain keeps, beside its size.
func isPlain(job *workload.Job) bool {
	if len(job.Stages) != 1 || job.Priority != 0 || job.Deadline != 0 ||
		job.Master != nil || job.Reservation != nil || job.Program != nil || job.Sizing != nil {
		return false
	}
	s := &job.Stages[0]
	return len(s.Size) > 0 && s.Name == "" && s.After == nil && s.Profile == "" && s.Label == "" &&
		s.Duration.List == nil && s.Duration.Draw == nil && s.Priority == 0 && s.Nodes == nil && s.Racks == nil &&
		s.RelaxLocality == nil && !s.Opportunistic && s.Delay == 0 && s.SlowStart == nil && s.Kind == ""
}

func appendPlain(data []byte, job *workload.Job) []byte {
	data = appendText(appendText(appendText(data, job.ID), job.Queue), job.User)
	s := &job.Stages[0]
	for _, number := range [...]int64{int64(s.Count), int64(s.Gang), int64(s.Duration.Each), int64(s.Estimate)} {
		data = binary.AppendVarint(data, number)
	}
	return data
}

type plainJob struct {
	job    workload.Job
	stages [1]workload.Stage
}

// Source returns the jobs from the first. Several sources may be in use at once.
func (s *Jobs) Source() workload.Source {
	next := s.Records()
	var slab []plainJob
	return workload.SourceFunc(func() (*workload.Job, error) {
		record, err := next()
		if err != nil {
			return nil, err
		}
		if record.Data[0] == 0 {
			job := new(workload.Job)
			Decode(record.Data[1:], job)
			s.shareSizes(job)
			return job, nil
		}
		if len(slab) == 0 {
			slab = make([]plainJob, slabSize)
		}
		job, stage, c := &slab[0].job, &slab[0].stages[0], cursor(record.Data[1:])
		job.Stages, slab = slab[0].stages[:], slab[1:]
		job.Submit, job.ID, job.Queue, job.User = cluster.Time(record.Key), c.text(), c.text(), c.text()
		stage.Count, stage.Gang, stage.Size = int(c.int()), workload.Gang(c.int()), s.plainSize
		stage.Duration.Each, stage.Estimate = cluster.Time(c.int()), cluster.Time(c.int())
		return job, nil
	})
}
