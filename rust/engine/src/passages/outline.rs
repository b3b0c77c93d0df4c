//! A text's sections, from the headings that segmenting finds.

use super::segment;
use crate::offsets::CharCounter;

/// A heading and all that is under it, in code points.
#[derive(Debug, PartialEq)]
pub struct Section {
    pub level: u8,
    pub title: String,
    pub start: usize,
    pub end: usize,
}

pub fn outline(text: &str) -> Vec<Section> {
    let mut chars = CharCounter::new(text);
    let (mut sections, mut open) = (Vec::<Section>::new(), Vec::<usize>::new());
    for segment::Heading { level, start, title } in
        segment::layouts(&[text]).flat_map(|layout| layout.headings)
    {
        let (is_html, start) = (text[start..].starts_with('<'), chars.at(start));
        while let Some(ended) = open.pop_if(|last| sections[*last].level >= level) {
            sections[ended].end = start;
        }
        open.push(sections.len());
        let title = if is_html { without_tags(&text[title]) } else { text[title].into() };
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        sections.push(Section { level, title, start, end: start });
    }
    let end = chars.at(text.len());
    open.into_iter().for_each(|last| sections[last].end = end);
    sections
}

fn without_tags(html: &str) -> String {
    html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect()
}
