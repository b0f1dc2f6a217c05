//! What can be typed.

use std::{collections::BTreeSet, ops::ControlFlow};

use anyhow::{Context, Result, bail};
use reprise_client::{Address, GroupId, Recipient};

use super::Chat;

const HELP: &str = "\
/to WHO [NAME]      write to an address or a name, and give it a name if you like
/file PATH          send a file
/who                list those who have a name or are in reach, and your groups
/safety             show the number to compare with the one that they see
/outbox             list what has not been delivered
/cancel             give up all that is on its way to them
/group NAME WHO...  make a group, and write to it
/add WHO            add to the group; also /remove WHO, and /leave
/quit               stop; what is on its way goes on at the next start
//TEXT              send text that begins with a slash";

impl Chat {
    pub(super) fn obey(&mut self, line: &str) -> Result<ControlFlow<()>> {
        match line.strip_prefix('/') {
            _ if line.trim().is_empty() => {}
            None => self.send_text(line)?,
            Some(text) if text.starts_with('/') => self.send_text(text)?,
            Some(command) if command.trim_end() == "quit" => return Ok(ControlFlow::Break(())),
            Some(command) => self.run_command(command)?,
        }
        Ok(ControlFlow::Continue(()))
    }

    fn run_command(&mut self, command: &str) -> Result<()> {
        let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
        match (verb, &rest.split_whitespace().collect::<Vec<_>>()[..]) {
            ("to", &[who, ref name @ ..]) if name.len() <= 1 => {
                let to = self.names.find(who)?;
                name.iter().try_for_each(|name| self.names.give(to, name))?;
                self.turn_to(to);
            }
            ("file", [_, ..]) => self.send_file(rest.trim().as_ref())?,
            ("who", []) => self.list_everybody()?,
            ("safety", []) => self.show_safety_numbers()?,
            ("outbox", []) => self.list_outbox()?,
            ("cancel", []) => self.cancel()?,
            ("group", [name, members @ ..]) => self.make_group(name, members)?,
            ("add", [who]) => self.client.add_member(self.group()?, self.device(who)?)?,
            ("remove", [who]) => self.client.remove_member(self.group()?, self.device(who)?)?,
            ("leave", []) => self.client.leave_group(self.group()?)?,
            ("help", _) => HELP.lines().for_each(|line| self.say(line)),
            _ => bail!("there is no command /{command}; /help lists them"),
        }
        Ok(())
    }

    pub(super) fn turn_to(&mut self, to: Recipient) {
        self.writing_to = Some(to);
        let name = self.names.of(to);
        self.say(format!("writing to {name}"));
    }

    pub(super) fn recipient(&self) -> Result<Recipient> {
        self.writing_to.context("choose whom to write to first, with /to ADDRESS")
    }

    fn make_group(&mut self, name: &str, members: &[&str]) -> Result<()> {
        self.names.check(name)?;
        let members: Vec<_> = members.iter().map(|who| self.device(who)).collect::<Result<_>>()?;
        let group = Recipient::Group(self.client.create_group(&members)?);
        self.names.give(group, name)?;
        self.turn_to(group);
        Ok(())
    }

    fn list_everybody(&mut self) -> Result<()> {
        let groups = self.client.groups()?;
        let mut everybody: BTreeSet<_> = self.names.named().chain(self.writing_to).collect();
        everybody.extend(self.in_reach.iter().map(|&device| Recipient::Device(device)));
        everybody.extend(groups.iter().map(|group| Recipient::Group(group.id)));
        self.say(format!("you are {}", self.client.address()));
        for who in everybody {
            let more = match (who, groups.iter().find(|it| Recipient::Group(it.id) == who)) {
                (_, Some(group)) => format!(", with {}", self.names_of(group.members.clone())),
                (Recipient::Device(it), _) if self.in_reach.contains(&it) => ", in reach".into(),
                _ => String::new(),
            };
            let name = self.names.of(who);
            self.say(format!("{name} is {who}{more}"));
        }
        Ok(())
    }

    fn show_safety_numbers(&mut self) -> Result<()> {
        let mut others = match self.recipient()? {
            Recipient::Device(device) => vec![device],
            Recipient::Group(id) => {
                let group = self.client.groups()?.into_iter().find(|group| group.id == id);
                group.context("you are not in that group")?.members
            }
        };
        others.retain(|&other| other != self.client.address());
        for other in others {
            let name = self.name_of(other);
            self.say(format!("safety number with {name}: {}", self.client.safety_number(other)));
        }
        Ok(())
    }

    fn group(&self) -> Result<GroupId> {
        match self.recipient()? {
            Recipient::Group(group) => Ok(group),
            Recipient::Device(_) => bail!("you are not writing to a group"),
        }
    }

    fn device(&self, who: &str) -> Result<Address> {
        match self.names.find(who)? {
            Recipient::Device(device) => Ok(device),
            Recipient::Group(_) => bail!("{who} is a group"),
        }
    }
}
