package batch

// A pool hands out zeroed objects, and takes them back for later steps.
type pool[T any] struct {
	spent, spare []*T
}

func (p *pool[T]) take() *T {
	last := len(p.spare) - 1
	if last < 0 {
		return new(T)
	}
	item := p.spare[last]
	p.spare = p.spare[:last]
	*item = *new(T)
	return item
}

// give returns an object, which stays as it is until recycle.
func (p *pool[T]) give(item *T) { p.spent = append(p.spent, item) }

func (p *pool[T]) recycle() {
	if len(p.spent) > 0 {
		p.spare, p.spent = append(p.spare, p.spent...), p.spent[:0]
	}
}
