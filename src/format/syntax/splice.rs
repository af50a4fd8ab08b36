//! Keeps a tree in step with a small change to its text.

use super::{Form, Item, Span, Tree, Value};

impl Value {
    /// Follows the replacement of `old` by `new_length` bytes, which gave `text`. The range must be one whole
    /// value or lie inside brackets, and the new text must have no mistakes.
    pub fn follow_splice(&mut self, text: &str, old: &Span, new_length: usize) {
        let growth = new_length as isize - old.len() as isize;
        self.span.end = self.span.end.wrapping_add_signed(growth);
        let holds_it = |Item { value, .. }: &Item| {
            (value.span == *old && new_length > 0)
                || value.group().is_some_and(|group| group.inside <= old.start && old.end < value.span.end)
        };
        if let Form::Group(group) = &mut self.form
            && let index = group.items.partition_point(|item| item.value.span.end < old.end)
            && group.items.get(index).is_some_and(holds_it)
        {
            group.items[index].value.follow_splice(text, old, new_length);
            if growth != 0 {
                group.items[index + 1..].iter_mut().for_each(|item| item.shift(growth));
            }
        } else {
            let start = self.span.start;
            *self = Tree::parse(&text[self.span.clone()]).root;
            self.shift(start as isize);
        }
    }

    fn shift(&mut self, bytes: isize) {
        shift(&mut self.span, bytes);
        if let Form::Group(group) = &mut self.form {
            group.inside = group.inside.wrapping_add_signed(bytes);
            group.name.iter_mut().for_each(|name| shift(name, bytes));
            group.items.iter_mut().for_each(|item| item.shift(bytes));
        }
    }
}

impl Item {
    fn shift(&mut self, bytes: isize) {
        self.key.iter_mut().for_each(|key| shift(key, bytes));
        self.value.shift(bytes);
    }
}

fn shift(span: &mut Span, bytes: isize) {
    *span = span.start.wrapping_add_signed(bytes)..span.end.wrapping_add_signed(bytes);
}
